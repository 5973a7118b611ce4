#include "fetch/net/transfer.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::net {

Reply wrong_size(const Transfer& transfer, std::optional<std::uint64_t> actual) {
    if (!transfer.is_exact) {
        return {.result = Reply::Result::refused,
                .problem = fmt::format("it is larger than the manifest size limit of {} MiB",
                                       transfer.size / limits::mib),
                .hint = "check that this source holds NVIDIA's redistrib files"};
    }
    return {.result = Reply::Result::wrong_size,
            .problem = fmt::format("wrong size: expected {} bytes, got {}", transfer.size,
                                   actual ? std::to_string(*actual) : "more")};
}

Reply read_local(const Transfer& transfer) {
    const auto path = transfer.url.local_path();
    std::optional<sys::File> file;
    try {
        const auto found = sys::status(sys::real_path(path));
        if (!found.exists()) return {.result = Reply::Result::not_found, .problem = "no such file"};
        if (!found.is_file()) return {.result = Reply::Result::refused, .problem = "it is not a file"};
        file.emplace(path, sys::File::Access::read);
    } catch (const Error& error) {
        if (!is_about_a_file(error)) throw;
        return {.result = Reply::Result::refused,
                .problem = error.what(),
                .hint = "check the path and its permissions"};
    }

    const auto size = file->size();
    if (transfer.is_exact ? size != transfer.size : size > transfer.size) return wrong_size(transfer, size);
    const auto range = transfer.range.value_or(Range{.begin = 0, .end = size});
    auto left = range.end - range.begin;
    file->read_range(range.begin, range.end, [&](std::string_view bytes) {
        transfer.take(bytes);
        left -= bytes.size();
    });
    return left == 0
               ? Reply()
               : Reply{.result = Reply::Result::dropped, .problem = "it shrank while it was being read"};
}

}  // namespace minictk::net
