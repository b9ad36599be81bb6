import { parseArgs } from "node:util";
import { setUp } from "./setup.mjs";

const USAGE = `Usage: npm run demo -- [--port PORT] [--once]

  --port PORT  where to serve (default: 7420, or a free port if that is taken)
  --once       exit after playing`;

const OPTIONS = { port: { type: "string" }, once: { type: "boolean" }, help: { type: "boolean", short: "h" } };

function readOptions() {
  try {
    return parseArgs({ options: OPTIONS }).values;
  } catch (error) {
    console.error(`deconflict: ${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
} else {
  setUp();
  const { runDemo } = await import("../demo/run.mjs");
  await runDemo(options).catch((error) => {
    console.error(`deconflict: ${error.message}${error.hint ? `; ${error.hint}` : ""}`);
    process.exitCode = 1;
  });
}
