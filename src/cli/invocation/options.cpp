#include "cli/invocation/options.hpp"

namespace minictk::cli {

constexpr auto repeated = Option::Count::repeated;

Option prefix_option() {
    return {"-p,--prefix", "DIR",
            "The toolkit's folder (default: the project's, or ./cuda_toolkit) [MINICTK_PREFIX]"};
}

Option platform_option(Option::Count count) {
    return {
        "--host-platform", "PLATFORM",
        "linux-64, linux-aarch64, win-64, win-arm64, linux-tegra or linux-ppc64le (default: this machine's)",
        count};
}

Option product_option() {
    return {"--product", "NAME", "Another product than CUDA, such as cudnn"};
}

Option lock_option() {
    return {"--lock", "FILE", "Take exactly what this lock file lists"};
}

Option pins_option() {
    return {"--pins", "FILE", "Your own pins, in place of the built-in ones for their releases"};
}

Option mode_option() {
    return {"--mode", "replace|add", "Leave exactly this (default), or add it to what is there"};
}

Option exclude_option() {
    return {"--exclude", "GLOB", "Leave out files by their path in the prefix", repeated};
}

Option locked_option() {
    return {"--locked", "", "Exit 3 rather than change a lock file"};
}

Option cache_dir_option() {
    return {"--cache-dir", "DIR", "The cache's folder [MINICTK_CACHE_DIR]"};
}

Option for_option() {
    return {"--for", "PATH",
            "The CUDA that this Python environment, Python lock file, program or library needs",
            Option::Count::repeated};
}

Option cuda_option() {
    return {"--cuda", "VERSION",
            "Which of the project's releases to use (default: the first) [MINICTK_CUDA]"};
}

Options machine_options() {
    return {
        {"--gpu", "GPU",
         "A GPU to build for and run on: v100, 7.0, sm_70, 90a, 80-real or 8.6+PTX [MINICTK_GPU]", repeated},
        {"--driver", "VERSION", "Its driver: 535, 535.104.05, or nvidia-smi's 12.2 [MINICTK_DRIVER]"}};
}

Options selection_options(bool with_version) {
    const Option version{
        "VERSION", "",
        "A CUDA release: 13.0.2; 13.0, 13.x or latest for the newest pinned match; auto for the machine's"};
    return (with_version ? Options{version} : Options()) +
           Options{
               {"-c,--components", "LIST",
                "Components, or the groups mini (default), compiler, math, debug, clang, torch and all",
                repeated},
               {"--with", "PRODUCT=VERSION", "Another product too, such as cudnn=9.14.0", repeated},
               {"--no-deps", "", "Leave out the components that the named ones need"},
               {"--target-platform", "PLATFORM",
                "Add headers and libraries to build for linux-aarch64, linux-tegra or win-arm64", repeated},
               {"--files", "all|build|runtime",
                "Every file (default), what a build needs, or what a running program needs"}} +
           machine_options();
}

Options source_options() {
    return {{"--mirror", "SOURCE", "A URL or folder with NVIDIA's releases; tried in order [MINICTK_MIRROR]",
             repeated},
            {"--base-url", "SOURCE", "A URL or folder with releases of its own [MINICTK_BASE_URL]"},
            {"--offline", "", "Never open a connection [MINICTK_OFFLINE]"},
            {"--ca-bundle", "FILE", "The CA certificates to trust [SSL_CERT_FILE]"},
            {"--netrc", "", "Take credentials from ~/.netrc"},
            {"--retries", "N", "Further attempts at a source that makes no progress (default: 5)"},
            {"--stall-timeout", "SECONDS", "How long a transfer may stay under 1 kB/s (default: 30)"},
            {"-j,--jobs", "N", "Archives to unpack at once (default: the cores, up to 8) [MINICTK_JOBS]"}};
}

Options trust_options() {
    return {{"--manifest-sha256", "HEX", "Your own pin for CUDA's manifest"},
            pins_option(),
            {"--allow-unpinned", "", "Accept a release of NVIDIA's that has no pin"},
            {"--require-pin", "", "Refuse a --base-url manifest that does not match a pin"}};
}

Options cache_options() {
    return {cache_dir_option(),
            {"--cache-form", "packed|trimmed|original",
             "Keep archives recompressed (default), that without what --files leaves out, or as published"},
            {"--no-cache", "", "Neither read nor write the cache"}};
}

Options on_demand_options() {
    const Options own{
        prefix_option(),
        locked_option(),
        {"--stubs", "", "Let programs that need the driver link and start without one; hides a real driver"},
        {"--no-library-path", "", "Leave LD_LIBRARY_PATH as it is"},
        for_option(),
        {"--cuda", "VERSION",
         "The release to use: in a project with its settings, and elsewhere from a toolkit in the cache "
         "[MINICTK_CUDA]"}};
    return own + selection_options(false) + fetch_options();
}

}  // namespace minictk::cli
