import { saveCache } from "@actions/cache";
import * as core from "@actions/core";

if (process.env.BREAK_CACHE) throw new Error("the cache is broken on purpose");
const key = core.getInput("key");
if ((await saveCache([core.getInput("path")], key)) !== -1) core.info(`Cache saved with key: ${key}`);
