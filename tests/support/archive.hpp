#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace minictk::test {

/// The time of every entry that is given no other. It is even, as a zip's times are.
inline constexpr std::int64_t archive_time = 1'700'000'000;

enum class Format {
    tar_xz,
    tar,  ///< GNU's form, whose names are plain bytes
    pax,  ///< a tar whose names are declared to be UTF-8
    zip,
    stored_zip,  ///< uncompressed, so that a test can find a file's bytes and damage them
};

/// Builds an archive, good or bad. Entries are written in order and nothing is checked.
class Archive {
public:
    struct Entry {
        enum class Type { file, folder, link, hard_link, device, fifo };

        std::string path;  ///< in full, with the top folder
        Type type = Type::file;
        std::string content;  ///< or a link's target
        unsigned mode = 0644;
        std::int64_t mtime = archive_time;
    };

    /// The paths given to all functions but `add` lie below the folder `top`, unless that is empty.
    explicit Archive(std::string top = "top") : top_(std::move(top)) {}

    Archive& file(std::string_view path, std::string content = "content\n", unsigned mode = 0644,
                  std::int64_t mtime = archive_time);
    Archive& folder(std::string_view path, unsigned mode = 0755);
    Archive& link(std::string_view path, std::string target);
    /// `target` lies below the top folder too.
    Archive& hard_link(std::string_view path, std::string_view target);
    Archive& device(std::string_view path);
    Archive& fifo(std::string_view path);
    Archive& add(Entry entry);
    /// Drops the entries that were added at `path`.
    Archive& remove(std::string_view path);

    [[nodiscard]] const std::string& top() const { return top_; }
    [[nodiscard]] std::string bytes(Format format = Format::tar_xz) const;

private:
    [[nodiscard]] std::string full(std::string_view path) const;

    std::string top_;
    std::vector<Entry> entries_;
};

/// One xz stream of one block, as NVIDIA's are.
std::string xz(std::string_view bytes);
/// As `xz`, with a header that asks the decoder for a dictionary of 2^`bits` bytes.
std::string xz_with_dictionary(std::string_view bytes, unsigned bits);
/// The 512 bytes that announce a tar entry of any size, without its data. `path` has at most 100 bytes.
std::string tar_header(std::string_view path, std::uint64_t size, char type = '0');

}  // namespace minictk::test
