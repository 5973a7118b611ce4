#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "fetch/archive/unpacker.hpp"

namespace minictk::test {

/// The content of the files that an unpacker gives, by path. Throws `logic_error` if it breaks the rules of a
/// sink: each byte of each file comes once.
class Gathered final : public archive::Sink {
public:
    /// The parts are read backwards, since any order must do.
    explicit Gathered(archive::Unpacker& unpacker) {
        for (auto chunk = unpacker.chunks().size(); chunk-- > 0;)
            unpacker.read(chunk, *this, [](double /*share*/) {});
        for (const auto& [path, count] : lacking_) require(count == 0);
    }

    void begin(const Entry& file) override {
        require(current_ == nullptr && !contents.contains(file.path.str()));
        current_ = &contents[file.path.str()];
    }
    void write(std::string_view bytes) override {
        require(current_ != nullptr);
        *current_ += bytes;
    }
    void end(const Entry& file) override {
        require(current_ != nullptr && current_->size() == file.size);
        current_ = nullptr;
    }
    void write_at(const Entry& file, std::uint64_t offset, std::string_view bytes) override {
        auto& lacking = lacking_.try_emplace(file.path.str(), file.size).first->second;
        require(offset + bytes.size() <= file.size && bytes.size() <= lacking);
        lacking -= bytes.size();
        contents.try_emplace(file.path.str(), file.size, '\0')
            .first->second.replace(offset, bytes.size(), bytes);
    }

    std::map<std::string, std::string> contents;

private:
    static void require(bool holds) {
        if (!holds) throw std::logic_error("a sink was misused");
    }

    std::string* current_ = nullptr;
    std::map<std::string, std::uint64_t> lacking_;
};

}  // namespace minictk::test
