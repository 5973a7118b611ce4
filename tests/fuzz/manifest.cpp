#include "fuzz/target.hpp"
#include "model/formats/documents.hpp"
#include "resolve/components.hpp"

// Whatever resolves must survive being written to a lock file.
void minictk::fuzz::try_input(std::string_view bytes) {
    const auto read = [&](const char* product) {
        return formats::Manifest({product, Version::parse("13.0.2").value()}, std::string(bytes), "fuzz");
    };
    const auto platform = Platform::all()[bytes.size() % 3];
    for (const bool with_product : {false, true}) {
        const auto choice = accepted([&] {
            return resolve::components({platform, {{"all"}}}, with_product
                                                                  ? std::vector{read("cuda"), read("cudnn")}
                                                                  : std::vector{read("cuda")});
        });
        if (!choice) return;
        const auto& selection = choice->selection;
        const LockFile lock_file{selection.releases, {{platform.name, selection.artifacts}}};
        require(formats::read_lock_file(formats::write_lock_file({lock_file}), "fuzz")
                    .front()
                    .selection(platform)
                    .artifacts == selection.artifacts);
    }
}
