#include <limits>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/json/json.hpp"
#include "base/text/text.hpp"

namespace minictk {
namespace {

using Value = nlohmann::json;

const Value& value_of(const void* value) {
    return *static_cast<const Value*>(value);
}

/// Builds the document while checking depth and keys. The library's own callback parser could check them too,
/// but takes quadratic time over an array of objects.
class Builder final : public nlohmann::json_sax<Value> {
public:
    Builder(Value& root, std::size_t most_values) : slot_(&root), most_values_(most_values) {}
    [[nodiscard]] const std::string& problem() const { return problem_; }

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(value); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Value::object()); }
    bool start_array(std::size_t /*size*/) override { return open(Value::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        const auto [member, is_new] = open_.back()->get_ref<Value::object_t&>().try_emplace(name);
        slot_ = &member->second;
        return is_new || refuse(fmt::format("has the key '{}' twice", name.substr(0, 100)));
    }

    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const Value::exception& error) override {
        const std::string_view text = error.what();
        return refuse(fmt::format("is not valid JSON: {}", text.substr(text.find(' ') + 1, 200)));
    }

private:
    bool add(Value value) {
        if (!open_.empty() && open_.back()->is_array()) slot_ = &open_.back()->emplace_back();
        *slot_ = std::move(value);
        return ++values_ <= most_values_ ||
               refuse(fmt::format("has more than the limit of {} values", most_values_));
    }
    bool open(Value container) {
        if (!add(std::move(container))) return false;
        open_.push_back(slot_);
        return open_.size() <= limits::json_depth ||
               refuse(fmt::format("is nested deeper than the nesting limit of {}", limits::json_depth));
    }
    bool close() {
        open_.pop_back();
        return true;
    }
    bool refuse(std::string problem) {
        problem_ = std::move(problem);
        return false;
    }

    Value* slot_;
    std::size_t most_values_;
    std::size_t values_ = 0;
    std::vector<Value*> open_;
    std::string problem_;
};

/// Returns the path from `from` down to `sought`, such as ".a[2].b". It searches the document, so it is
/// called only to build an error.
std::optional<std::string> locate(const Value& from, const Value* sought) {
    if (&from == sought) return "";
    if (!from.is_structured()) return std::nullopt;
    for (const auto& item : from.items()) {
        if (const auto rest = locate(item.value(), sought)) {
            return (from.is_array() ? '[' + item.key() + ']' : '.' + item.key()) + *rest;
        }
    }
    return std::nullopt;
}

}  // namespace

struct JsonView::Document {
    Value root = nullptr;
    std::string origin;
    Hint hint;
};

JsonView JsonView::parse(std::string_view bytes, std::string origin, Hint hint, std::size_t most_values) {
    const auto text = decode_text(bytes, origin);
    auto document = std::make_shared<Document>(
        Document{.root = nullptr, .origin = std::move(origin), .hint = std::move(hint)});
    Builder builder(document->root, most_values);
    if (!Value::sax_parse(text, &builder)) {
        throw failed(fmt::format("{} {}", document->origin, builder.problem()), document->hint,
                     ErrorCause::bad_content);
    }
    return {document, &document->root};
}

void JsonView::fail(std::string_view problem, ErrorKind kind) const {
    const auto place = locate(document_->root, &value_of(value_)).value_or("");
    throw Error(kind,
                place.empty() ? fmt::format("{} {}", document_->origin, problem)
                              : fmt::format("{}: {} {}", document_->origin, place.substr(1), problem),
                document_->hint, ErrorCause::bad_content);
}

bool JsonView::is_object() const {
    return value_of(value_).is_object();
}

bool JsonView::is_string() const {
    return value_of(value_).is_string();
}

std::optional<JsonView> JsonView::find(std::string_view key) const {
    const auto& value = value_of(value_);
    const auto member = value.find(key);
    if (member == value.end() || member->is_null()) return std::nullopt;
    return JsonView(document_, &*member);
}

JsonView JsonView::at(std::string_view key) const {
    if (auto member = find(key)) return std::move(*member);
    fail(is_object() ? fmt::format("is missing '{}'", key) : "must be a JSON object");
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
    if (!is_object()) fail("must be a JSON object");
    std::vector<std::pair<std::string, JsonView>> result;
    for (const auto& [key, value] : value_of(value_).get_ref<const Value::object_t&>()) {
        result.emplace_back(key, JsonView(document_, &value));
    }
    return result;
}

std::vector<JsonView> JsonView::items() const {
    if (!value_of(value_).is_array()) fail("must be a list");
    std::vector<JsonView> result;
    for (const auto& item : value_of(value_)) result.push_back({document_, &item});
    return result;
}

const std::string& JsonView::string() const {
    if (!is_string()) fail("must be a string");
    return value_of(value_).get_ref<const std::string&>();
}

std::vector<std::string> JsonView::strings() const {
    std::vector<std::string> result;
    for (const auto& item : items()) result.push_back(item.string());
    return result;
}

std::map<std::string, std::vector<std::string>> JsonView::string_lists() const {
    std::map<std::string, std::vector<std::string>> result;
    for (const auto& [name, list] : members()) result[name] = list.strings();
    return result;
}

std::string JsonView::string_at(std::string_view key) const {
    const auto member = find(key);
    return member ? member->string() : std::string();
}

std::vector<std::string> JsonView::strings_at(std::string_view key) const {
    const auto member = find(key);
    return member ? member->strings() : std::vector<std::string>();
}

bool JsonView::boolean() const {
    if (!value_of(value_).is_boolean()) fail("must be true or false");
    return value_of(value_).get<bool>();
}

std::int64_t JsonView::integer() const {
    if (!value_of(value_).is_number_integer()) fail("must be a whole number");
    return value_of(value_).get<std::int64_t>();
}

std::uint64_t JsonView::count() const {
    const auto& value = value_of(value_);
    const auto number = is_string()                  ? parse_number(trim(string()))
                        : value.is_number_unsigned() ? std::optional(value.get<std::uint64_t>())
                                                     : std::nullopt;
    if (!number || *number > std::uint64_t{std::numeric_limits<std::int64_t>::max()}) {
        fail("must be a whole number, 0 or more");
    }
    return *number;
}

Digest JsonView::digest() const {
    const auto result = Digest::parse(trim(string()));
    if (!result) fail("must be a SHA-256 of 64 hex digits");
    return *result;
}

RelativePath JsonView::path() const {
    const auto& text = string();
    try {
        if (RelativePath result(text); !result.empty()) return result;
    } catch (const Error& error) {
        throw Error(ErrorKind::check, fmt::format("{}: {}", document_->origin, error.what()), document_->hint,
                    ErrorCause::bad_content);
    }
    fail("must not be empty");
}

Version JsonView::version() const {
    auto result = Version::parse(string());
    if (!result) fail("must be a version, such as 13.0.2");
    return std::move(*result);
}

const std::string& JsonView::identifier() const {
    if (!is_identifier(string())) fail("must be a name of letters, digits and _ . + -");
    return string();
}

void JsonView::require_format(std::uint64_t newest) const {
    const auto field = at("format");
    if (field.count() == 0) field.fail("must be 1 or more");
    if (field.count() > newest) throw newer_format(document_->origin, field.count(), newest);
}

}  // namespace minictk
