import { setUp } from "./setup.mjs";

setUp();
await import("../bench/soak.mjs");
