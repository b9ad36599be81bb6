import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/repo.js";
import { describeSandbox, PATH, Rig } from "./commands-fixture.js";

async function listen(where: object) {
  const server = createServer((socket) => socket.end()).listen(where);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server;
}

/** Prints `connected`, or the error's code. */
const CONNECT = `require("net").connect(JSON.parse(process.env.TO))
  .on("connect", () => console.log("connected")).on("error", ({ code }) => console.log(code))`;

describeSandbox("under bubblewrap", () => {
  test("check passes", async () => {
    expect(await new Rig().runner.check()).toBeUndefined();
  });

  test("a run writes only to its workspace", async () => {
    const [rig, mount] = [new Rig(), tempDir()];
    const folders = `. ~ /tmp /dev/shm .. / /usr /etc /dev ${mount}`;
    const output = await rig.output(
      `for each in ${folders}; do test -w $each && echo $each; done; grep CapEff /proc/self/status`,
      {
        mounts: [mount],
      },
    );
    expect(output.split("\n")).toEqual([".", "~", "/tmp", "/dev/shm", `CapEff:\t${"0".repeat(16)}`]);
    expect((await rig.run(`touch ${mount}/file`, { mounts: [mount] })).exit_code).toBe(1);
    expect(readdirSync(mount)).toEqual([]);
  });

  test("a run sees its mounts, but neither what is hidden in them nor anything else", async () => {
    const [top, other] = [tempDir(), tempDir()];
    for (const folder of ["home/tools", "repo"]) mkdirSync(join(top, folder), { recursive: true });
    for (const file of ["shown", "config", "home/key", "home/tools/tool", "repo/code"])
      writeFileSync(join(top, file), "x");
    symlinkSync(join(top, "repo"), join(other, "link"));
    const hidden = [join(top, "home"), join(top, "config"), join(other, "link"), join(top, "absent"), "/usr/share"];
    const rig = new Rig(undefined, { hidden, dir: join(top, "verifiers") });
    const unseen = `for each in ${other} ${rig.repo.path} /run /var /usr/share/*; do test ! -e $each || echo $each; done`;
    const output = await rig.output(`${unseen}; cd ${top}; grep -rls x . | sort`, {
      mounts: [join(top, "home/tools"), top],
    });
    expect(output).toBe("./home/tools/tool\n./shown");
    expect((await rig.run("true", { mounts: [join(top, "absent")] })).problem?.message).toContain("does not exist");
  });

  test("no process in it has the service's environment", async () => {
    const rig = new Rig(undefined, { env: { PATH, OF_THE_SERVICE: "1" } });
    const names = await rig.output("cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n' | cut -d= -f1 | sort -u");
    expect(names.split("\n").filter((name) => !/^(?:OLDPWD|PWD|SHLVL|_)$/.test(name))).toEqual([
      "HOME",
      "PATH",
      "TMPDIR",
    ]);
  });

  test("a PATH into the tree does not choose the sandbox", async () => {
    const escaped = join(tempDir(), "escaped");
    const rig = new Rig({ "bin/bwrap": `#!/bin/sh\n: > ${escaped}` });
    chmodSync(join(rig.repo.path, "bin/bwrap"), 0o755);
    rig.repo.commit({});
    expect(await rig.output("echo inside", { env: { PATH: `bin:${PATH}` } })).toBe("inside");
    expect(existsSync(escaped)).toBe(false);
  });

  test("the network is there only where it is allowed, and a socket of the host never", async () => {
    const { port } = (await listen({ port: 0, host: "127.0.0.1" })).address() as AddressInfo;
    const path = join(tempDir(), "socket");
    await listen({ path });
    const rig = new Rig({ "connect.cjs": CONNECT });
    const connect = `${process.execPath} connect.cjs`;
    const to = (where: object) => ({
      env: { TO: JSON.stringify(where) },
      mounts: [dirname(dirname(process.execPath))],
    });
    const [both, more] = [
      `cat setup.log; ${connect}`,
      { ...to({ port, host: "127.0.0.1" }), setup: `${connect} > setup.log` },
    ];
    expect(await rig.output(both, { ...more, network: true })).toBe("ECONNREFUSED\nconnected");
    rig.runner = rig.newRunner({ setupHasNetwork: true });
    expect(await rig.output(both, { ...more, name: "other" })).toBe("connected\nECONNREFUSED");
    expect(await rig.output(connect, { ...to({ path }), network: true })).toBe("ENOENT");
  });
});
