#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_list(const Call& call) {
    CommandJob job(call, &Job::to_inspect);
    const auto [folder, receipt, leases] = toolkit::open(job);
    auto json = Json::array();
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "FROM", "FILES", "SIZE"}};
    std::uint64_t total = 0;
    for (const auto& [artifact, exclude, files] : receipt.components) {
        const auto& [product, release, manifest] = artifact.release;
        std::uint64_t bytes = 0;
        for (const auto& file : files) bytes += file.entry.size;
        total += bytes;
        rows.push_back({label_of(artifact), artifact.version, product + ' ' + release.label(),
                        std::to_string(files.size()), human_size(bytes)});
        json.push(archive_fields(artifact)
                      .set("product", product)
                      .set("release", release.label())
                      .set("manifest_sha256", manifest.hex())
                      .set("files", files.size())
                      .set("installed_size", bytes)
                      .set("exclude", exclude));
    }
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("prefix", sys::text(folder))
                               .set("version", receipt.cuda.label())
                               .set("platform", receipt.platform.name)
                               .set("components", std::move(json)));
        return 0;
    }
    call.console.print(table(rows));
    call.console.summary(fmt::format("CUDA {} for {} in {}: {}", receipt.cuda.label(), receipt.platform.name,
                                     sys::text(folder), human_size(total)));
    return 0;
}

}  // namespace

Command list_command() {
    return {.name = "list",
            .summary = "List what a toolkit holds, with origins and sizes",
            .examples = {"list", "list -p ~/cuda-12 --json"},
            .options = {prefix_option()},
            .run = run_list};
}

}  // namespace minictk::cli
