#include "model/receipt.hpp"

namespace minictk {

Tree Receipt::tree() const {
    Tree result;
    for (const auto& component : components) {
        for (const auto& file : component.files) {
            if (is_on_disk(file.entry)) result.emplace(file.entry.path, file.entry);
        }
    }
    for (const auto& entry : generated) result.emplace(entry.path, entry);
    return result;
}

}  // namespace minictk
