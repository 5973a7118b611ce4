import { restoreCache } from "@actions/cache";
import * as core from "@actions/core";

if (process.env.BREAK_CACHE) throw new Error("the cache is broken on purpose");
const key = await restoreCache([core.getInput("path")], core.getInput("key"), core.getMultilineInput("restore-keys"), {
  lookupOnly: core.getBooleanInput("lookup-only"),
});
if (key) core.setOutput("cache-matched-key", key);
