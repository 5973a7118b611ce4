#include "model/formats/documents.hpp"

#include "fuzz/target.hpp"

// Receipts, and the other formats that minictk both writes and reads: what is read can be written and read
// again.
void minictk::fuzz::try_input(std::string_view bytes) {
    const auto round_trip = [&](auto read, auto write) {
        const auto value = accepted([&] { return read(bytes, "fuzz"); });
        if (value) require(write(read(write(*value), "fuzz")) == write(*value));
    };
    round_trip(formats::read_receipt, formats::write_receipt);
    round_trip([](auto text, auto origin) { return formats::read_lock_file(text, origin); },
               formats::write_lock_file);
    round_trip(formats::read_journal, formats::write_journal);
}
