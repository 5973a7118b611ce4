#include "fetch/acquire/fetcher.hpp"

#include "base/text/text.hpp"
#include "model/selection.hpp"

namespace minictk::acquire {
namespace {

constexpr std::string_view nvidia = "https://developer.download.nvidia.com/compute/{product}/redist";
constexpr std::string_view placeholder = "{product}";

net::Url folder_at(std::string_view pattern, std::string_view product) {
    const auto url = net::Url::parse(replace_all(std::string(pattern), placeholder, product));
    return url /
           (pattern.find(placeholder) == std::string_view::npos ? product_folder(product) : RelativePath());
}

}  // namespace

Sources::Sources(const Settings& settings) {
    for (const auto& mirror : settings.mirrors) patterns_.emplace_back(trim(mirror));
    if (const auto base_url = trim(settings.base_url); patterns_.empty() && !base_url.empty()) {
        const auto base = folder_at(base_url, cuda_product);
        if (lowercase(base.identity()) != folder_at(nvidia, cuda_product).identity())
            patterns_.emplace_back(base_url);
        serve_nvidias_releases_ = base.is_in_domain("nvidia.com") || base.is_in_domain("nvidia.cn");
    }
    if (patterns_.empty()) patterns_.emplace_back(nvidia);
    for (const auto& pattern : patterns_)
        folder_at(pattern, cuda_product);  // throws for a bad URL before any source is used
}

std::vector<net::Url> Sources::folders(std::string_view product) const {
    std::vector<net::Url> urls;
    for (const auto& pattern : patterns_) urls.push_back(folder_at(pattern, product));
    return urls;
}

bool Sources::are_nvidias_server() const {
    return patterns_.size() == 1 && patterns_[0] == nvidia;
}

RelativePath product_folder(std::string_view product) {
    return product == cuda_product ? RelativePath() : RelativePath(product);
}

}  // namespace minictk::acquire
