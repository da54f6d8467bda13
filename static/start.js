// @ts-expect-error Trunk writes app.js beside this file.
import init from "./app.js";

await init();
