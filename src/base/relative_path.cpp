#include "base/relative_path.hpp"

#include "base/errors.hpp"

namespace minictk {
namespace {

bool is_device_name(std::string_view name) {
    const auto stem = lowercase(trim(name.substr(0, name.find('.'))));
    if (stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt"))) {
        return stem[3] >= '1' && stem[3] <= '9';
    }
    return stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" || stem == "conin$" ||
           stem == "conout$";
}

/// Returns true for a short path of ordinary ASCII names, which needs no further check and no normalising.
/// This is the fast path: nearly all paths qualify, and every command reads thousands of them.
bool is_ordinary(std::string_view text) {
    char previous = '/';
    for (const char c : text) {
        if (c < ' ' || c > '~' || c == '\\' || c == ':') return false;
        if (previous == '/' && (c == '/' || c == '.')) return false;
        previous = c;
    }
    return previous != '/' && text.size() <= limits::name_bytes;
}

}  // namespace

std::optional<std::string> RelativePath::problem(std::string_view text) {
    if (is_ordinary(text)) return std::nullopt;
    if (text.size() > limits::path_bytes) {
        return fmt::format("is longer than the path length limit of {} bytes", limits::path_bytes);
    }
    if (!is_plain_text(text)) return "has a control character or is not UTF-8";
    if (text.starts_with('/') || text.substr(text.empty() ? 0 : 1).starts_with(":/"))
        return "is an absolute path";
    if (text.find('\\') != std::string_view::npos) return "has a backslash";
    for (const auto& name : split(text, "/")) {
        if (name == "..") return "leads out of its folder through '..'";
        if (name.size() > limits::name_bytes) {
            return fmt::format("has a name longer than the name length limit of {} bytes",
                               limits::name_bytes);
        }
    }
    return std::nullopt;
}

RelativePath::RelativePath(std::string_view text) : text_(text) {
    if (is_ordinary(text)) return;
    auto why = problem(text);
    if (!why) {
        auto names = split(text, "/");
        std::erase(names, ".");
        text_ = join(names, "/");
        if (text_ != text) why = problem(text_);  // normalising turns "./C:/x" into an absolute path
    }
    if (why) throw bad_content(fmt::format("the path '{}' {}", text.substr(0, 200), *why));
}

std::string_view RelativePath::first() const {
    return std::string_view(text_).substr(0, text_.find('/'));
}

std::string_view RelativePath::name() const {
    return std::string_view(text_).substr(text_.rfind('/') + 1);
}

RelativePath RelativePath::without_first() const {
    const auto slash = text_.find('/');
    return slash == std::string::npos ? RelativePath()
                                      : RelativePath(std::string_view(text_).substr(slash + 1));
}

RelativePath RelativePath::parent() const {
    RelativePath result;
    if (const auto slash = text_.rfind('/'); slash != std::string::npos)
        result.text_ = text_.substr(0, slash);
    return result;
}

RelativePath RelativePath::operator/(std::string_view tail) const {
    if (empty()) return RelativePath(tail);
    // Only the tail is checked, so that building a deep path name by name takes linear time.
    const RelativePath checked("_/" + std::string(tail));
    RelativePath result;
    result.text_ = text_ + checked.text_.substr(1);
    // The constructor throws the error for a path that has grown too long.
    return result.text_.size() <= limits::path_bytes ? result : RelativePath(result.text_);
}

std::optional<std::string> RelativePath::windows_problem() const {
    if (const auto at = text_.find_first_of("<>:\"|?*"); at != std::string::npos) {
        return fmt::format("has the character '{}', which Windows does not allow", text_[at]);
    }
    for (const auto& name : split(text_, "/")) {
        if (name.ends_with('.') || name.ends_with(' '))
            return "has a name that ends in a dot or space, which Windows drops";
        if (is_device_name(name)) return fmt::format("uses '{}', a name reserved on Windows", name);
    }
    return std::nullopt;
}

}  // namespace minictk
