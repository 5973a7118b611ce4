#include "base/json/json.hpp"

#include <nlohmann/json.hpp>

#include "base/text/text.hpp"

namespace minictk {
namespace {

nlohmann::json& node_at(void* value) {
    return *static_cast<nlohmann::json*>(value);
}

}  // namespace

void Json::Free::operator()(void* value) const {
    delete &node_at(value);
}

Json::Json() : value_(new nlohmann::json()) {}

Json::Json(std::string_view text) : value_(new nlohmann::json(text)) {}

Json::Json(const std::vector<std::string>& texts) : value_(new nlohmann::json(texts)) {}

Json::Json(bool is_boolean, std::int64_t number)
    : value_(is_boolean ? new nlohmann::json(number != 0) : new nlohmann::json(number)) {}

Json Json::object() {
    Json result;
    node_at(result.value_.get()) = nlohmann::json::object();
    return result;
}

Json Json::array() {
    return std::vector<std::string>();
}

Json& Json::set(std::string_view key, Json value) & {
    node_at(value_.get())[std::string(key)] = std::move(node_at(value.value_.get()));
    return *this;
}

Json& Json::push(Json value) & {
    node_at(value_.get()).push_back(std::move(node_at(value.value_.get())));
    return *this;
}

std::string Json::dump() const {
    // GitHub's runner treats "##[" as a command anywhere in a line. In JSON it can occur only inside a
    // string, where it can be escaped.
    return replace_all(node_at(value_.get()).dump(2, ' ', true, nlohmann::json::error_handler_t::replace),
                       "##[", "#\\u0023[") +
           '\n';
}

}  // namespace minictk
