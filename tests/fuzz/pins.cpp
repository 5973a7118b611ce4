#include "model/formats/pins.hpp"
#include "fuzz/target.hpp"

// Adding a pin to any table that can be read loses none and adds that one.
void minictk::fuzz::try_input(std::string_view bytes) {
    const auto before = accepted([&] { return formats::read_pins(bytes, "fuzz"); });
    const auto& pin = formats::builtin_pins().front();
    const auto text =
        before ? accepted([&] { return formats::append_pin(bytes, "fuzz", pin); }) : std::nullopt;
    if (!text) return;
    const auto after = formats::read_pins(*text, "fuzz");
    require(after.size() == before->size() + 1 && after.back().release == pin.release);
}
