#include "install/change/retire.hpp"

#include "base/limits.hpp"
#include "base/text/text.hpp"
#include "install/prefix/prefix.hpp"
#include "model/catalog/layout_rules.hpp"

namespace minictk::change {
namespace {

/// Writes the marker files that stop a build. A toolkit has thousands of headers, so each marker is a hard
/// link to the first of its kind.
class Markers {
public:
    explicit Markers(std::string message) : message_(std::move(message)) {}

    void header(const sys::Path& path) { write(path, fmt::format("#error \"{}\"\n", message_), false); }
    /// The linker reads a file that is not a library as a linker script.
    void library(const sys::Path& path) { write(path, fmt::format("ASSERT(0, \"{}\");\n", message_), false); }
    void program(const sys::Path& path) {
        write(path, fmt::format("#!/bin/sh\necho 'error: {}' >&2\nexit 1\n", message_), true);
    }

private:
    void write(const sys::Path& path, const std::string& text, bool is_executable) {
        auto& first = firsts_[text];
        if (!first.empty() && !sys::try_hard_link(first, path)) return;
        sys::File file(first = path,
                       is_executable ? sys::File::Access::create_executable : sys::File::Access::create);
        file.write(text);
        file.close();
    }

    std::string message_;
    std::map<std::string, sys::Path> firsts_;
};

void write_markers(const sys::Path& folder, const Receipt& receipt, const sys::Path& retired,
                   Markers markers) {
    const auto tree = receipt.tree();
    sys::make_folders(folder);
    for (const auto& path : prefix::folders_of(tree)) sys::try_make_folder(sys::below(folder, path));
    for (const auto& [path, entry] : tree) {
        const auto place = sys::below(folder, path);
        const auto name = path.name();
        if (glob_matches("*.so.*", name)) {
            if (!sys::on_windows) sys::make_link(sys::text(sys::below(retired, path)), place);
        } else if (name.ends_with(".so") || name.ends_with(".a") || name.ends_with(".lib")) {
            markers.library(place);
        } else if (entry.is_link()) {
            sys::make_link(entry.target, place);
        } else if (entry.is_file() && (name.ends_with(".h") || glob_matches("*include/*", path.str()))) {
            markers.header(place);
        } else if (entry.is_file() && path.first() == "bin") {
            markers.program(place);
        }
    }
}

}  // namespace

std::string moved_note(const Version& from, const Version& to) {
    return fmt::format(
        "the toolkit has moved from CUDA {} to {}; if a build stops, configure it again (cmake --fresh -B "
        "FOLDER, meson setup --wipe FOLDER) or run `make clean`",
        from.label(), to.label());
}

sys::Path retired_folder(const sys::Path& prefix) {
    return prefix.parent_path() / "retired";
}

void retire(const sys::Path& prefix, const Version& successor, const Reporter& reporter) {
    const auto retired = retired_folder(prefix);
    const auto receipt = prefix::read_receipt(sys::is_present(retired) ? retired : prefix);
    if (!receipt) return;
    // The name is fixed, so that the next run removes what a killed run left behind.
    const auto markers = prefix.parent_path() / "markers";
    sys::remove_tree(markers);
    write_markers(markers, *receipt, retired,
                  Markers(fmt::format("This build uses CUDA {}, which the project has left. Configure it "
                                      "again (cmake --fresh -B FOLDER, meson setup --wipe FOLDER) or delete "
                                      "its build folder. In a shell, evaluate `minictk env` again.",
                                      receipt->cuda.label())));
    reporter.step("retiring " + sys::text(prefix));
    if (!sys::is_present(retired)) sys::move(prefix, retired);
    reporter.step("putting the markers in place");
    sys::move(markers, prefix);
    reporter.note(moved_note(receipt->cuda, successor));
}

void revive(const sys::Path& prefix) {
    if (!sys::is_present(retired_folder(prefix))) return;
    sys::remove_tree(prefix);
    sys::move(retired_folder(prefix), prefix);
}

void renew_main_headers(const sys::Path& prefix) {
    for (const auto& name : layout_rules({}).main_headers) {
        // Rewrite the file instead of touching it, since it shares its time stamp with the store and with
        // other projects.
        const auto path = prefix / "include" / name;
        if (sys::status(path).is_file())
            sys::write_file(path, sys::read_file(path, limits::index_bytes), prefix.parent_path());
    }
}

}  // namespace minictk::change
