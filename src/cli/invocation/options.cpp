#include "cli/invocation/options.hpp"

namespace minictk::cli {

constexpr auto repeated = Option::Count::repeated;

Option prefix_option() {
    return {"-p,--prefix", "DIR",
            "The toolkit's folder (default: the project's toolkit, or else ./cuda_toolkit) [MINICTK_PREFIX]"};
}

Option platform_option(Option::Count count) {
    return {"--host-platform", "PLATFORM",
            "The platform that the toolkit runs on: linux-64, linux-aarch64, win-64, win-arm64, linux-tegra "
            "or linux-ppc64le (default: this machine's platform)",
            count};
}

Option product_option() {
    return {"--product", "NAME", "The NVIDIA product to use instead of CUDA, such as cudnn"};
}

Option lock_option() {
    return {"--lock", "FILE", "Use exactly the archives that this lock file lists"};
}

Option pins_option() {
    return {"--pins", "FILE",
            "A file of your own pins (hashes of manifests), which replace the built-in pins for the releases "
            "that it covers"};
}

Option mode_option() {
    return {"--mode", "replace|add",
            "With replace (default), the toolkit ends up with exactly the requested components; with add, "
            "they are added to the installed components"};
}

Option exclude_option() {
    return {"--exclude", "GLOB",
            "Leave out files whose path inside the toolkit's folder matches this pattern", repeated};
}

Option locked_option() {
    return {"--locked", "", "Exit with 3 instead of changing a lock file"};
}

Option cache_dir_option() {
    return {"--cache-dir", "DIR", "The cache's folder [MINICTK_CACHE_DIR]"};
}

Option for_option() {
    return {"--for", "PATH",
            "Choose the release and components that this Python environment, Python lock file, program or "
            "library needs",
            Option::Count::repeated};
}

Option cuda_option() {
    return {"--cuda", "VERSION",
            "The release to use in a project that lists several (default: the first, or the closest match "
            "for its Python environment) [MINICTK_CUDA]"};
}

Options machine_options() {
    return {{"--gpu", "GPU",
             "A GPU to build for and run on, such as v100, 7.0, sm_70, 90a, 80-real or 8.6+PTX [MINICTK_GPU]",
             repeated},
            {"--driver", "VERSION",
             "The NVIDIA driver to run on: its version, such as 535 or 535.104.05, or the CUDA version that "
             "nvidia-smi shows, such as 12.2 [MINICTK_DRIVER]"}};
}

Options selection_options(bool with_version) {
    const Option version{
        "VERSION", "",
        "The CUDA release: an exact version such as 13.0.2; 13.0, 13.x or latest for the newest pinned "
        "release that matches; or auto for the newest release that fits the machine"};
    return (with_version ? Options{version} : Options()) +
           Options{
               {"-c,--components", "LIST",
                "The components to include, separated by commas, or the groups mini (default), compiler, "
                "math, debug, clang, torch and all",
                repeated},
               {"--with", "PRODUCT=VERSION", "Also include another NVIDIA product, such as cudnn=9.14.0",
                repeated},
               {"--no-deps", "", "Do not add the components that the named components depend on"},
               {"--target-platform", "PLATFORM",
                "Add the headers and libraries to cross-compile for linux-aarch64, linux-tegra or win-arm64",
                repeated},
               {"--files", "all|build|runtime",
                "Which files to install: all files (default), only the files that a build needs, or only the "
                "files that a running program needs"}} +
           machine_options();
}

Options source_options() {
    return {{"--mirror", "SOURCE",
             "A URL or folder that mirrors NVIDIA's releases; several mirrors are tried in order "
             "[MINICTK_MIRROR]",
             repeated},
            {"--base-url", "SOURCE",
             "A URL or folder that serves its own releases, which need not match the built-in pins "
             "[MINICTK_BASE_URL]"},
            {"--offline", "",
             "Never open a network connection; use only the cache and local folders [MINICTK_OFFLINE]"},
            {"--ca-bundle", "FILE", "The CA certificates to trust [SSL_CERT_FILE]"},
            {"--netrc", "", "Read credentials for servers from ~/.netrc"},
            {"--retries", "N", "How many times to retry a source that makes no progress (default: 5)"},
            {"--stall-timeout", "SECONDS",
             "How long a download may stay below 1 kB/s before the attempt fails (default: 30)"},
            {"-j,--jobs", "N",
             "How many archives to unpack at once (default: the number of cores, up to 8) [MINICTK_JOBS]"}};
}

Options trust_options() {
    return {{"--manifest-sha256", "HEX", "The SHA-256 hash that the CUDA release's manifest must have"},
            pins_option(),
            {"--allow-unpinned", "", "Accept an NVIDIA release even if no hash is pinned for its manifest"},
            {"--require-pin", "", "Refuse a manifest from --base-url unless it matches a pinned hash"}};
}

Options cache_options() {
    return {cache_dir_option(),
            {"--cache-form", "packed|trimmed|original",
             "How the cache stores archives: packed recompresses them (default), trimmed also drops the "
             "files that --files leaves out, and original keeps them as published"},
            {"--no-cache", "", "Neither read nor write the cache"}};
}

Options on_demand_options() {
    const Options own{prefix_option(),
                      locked_option(),
                      {"--stubs", "",
                       "Use stub libraries, so that programs that need the NVIDIA driver link and start "
                       "without it; the stubs hide a real driver"},
                      {"--no-library-path", "", "Do not add the toolkit's libraries to LD_LIBRARY_PATH"},
                      for_option(),
                      {"--cuda", "VERSION",
                       "The CUDA release to use; in a project it gets the project's settings, and elsewhere "
                       "its toolkit is installed in the cache [MINICTK_CUDA]"}};
    return own + selection_options(false) + fetch_options();
}

}  // namespace minictk::cli
