#include "base/sys/file.hpp"

#include <algorithm>
#include <utility>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

File open_or_throw(const Path& path, File::Access access) {
    std::error_code error;
    auto file = File::try_open(path, access, error);
    if (!file) throw failure(access == File::Access::read ? "read" : "write", path, error);
    return std::move(*file);
}

}  // namespace

File::File(const Path& path, Access access) : File(open_or_throw(path, access)) {}

File::File(File&& other) noexcept
    : handle_(std::exchange(other.handle_, closed)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(path_, other.path_);
    return *this;
}

File::~File() {
    if (handle_ != closed) release();
}

void File::close() {
    if (const auto error = release()) throw failure("write", path_, error);
}

void File::read_range(std::uint64_t begin, std::uint64_t end,
                      const std::function<void(std::string_view)>& take) const {
    constexpr std::uint64_t piece = 256 << 10;
    end = std::min(end, size());
    if (begin >= end) return;
    std::string buffer(std::min(piece, end - begin), '\0');
    while (begin < end) {
        const auto count = read_at(begin, std::span(buffer).first(std::min(piece, end - begin)));
        if (count == 0) return;
        take({buffer.data(), count});
        begin += count;
    }
}

std::string read_file(const Path& path, std::uint64_t limit) {
    File file(path, File::Access::read);
    std::string bytes;
    std::string buffer(64 << 10, '\0');
    while (const auto count = file.read(buffer)) {
        bytes.append(buffer, 0, count);
        if (bytes.size() > limit) {
            throw failed(fmt::format("{} is larger than the size limit of {} MiB", text(path), limit >> 20U),
                         "check that this is the file you meant", ErrorCause::bad_content);
        }
    }
    return bytes;
}

std::string read_plain_file(const Path& path, std::uint64_t limit) {
    if (sys::status(real_path(path)).type != Status::Type::other) return read_file(path, limit);
    throw failed(text(path) + " is a FIFO, a socket or a device, and not a file", "move it away",
                 ErrorCause::bad_content);
}

void write_file(const Path& path, std::string_view bytes, const Path& scratch) {
    const Temporary temporary((scratch.empty() ? path.parent_path() : scratch) / unique_name());
    std::error_code error;
    auto file = File::try_open(temporary.path(), File::Access::create, error);
    if (!file) throw failure("write", path, error);
    file->write(bytes);
    file->sync();
    file->close();
    if (sys::status(path).is_file()) copy_permissions(path, temporary.path());
    move(temporary.path(), path);
}

}  // namespace minictk::sys
