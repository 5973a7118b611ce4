#include "cli/output/console.hpp"

#include "base/text/text.hpp"
#include "cli/output/text.hpp"

namespace minictk::cli {

Console::Console(const Variables& environment, const std::atomic<bool>& cancel)
    : cancel_(cancel),
      is_terminal_(sys::terminal_width() && variable(environment, "TERM") != "dumb"),
      has_colour_(is_terminal_ && variable(environment, "NO_COLOR").empty()) {
#ifdef MINICTK_CRASH_HOOK
    // Lets the tests kill a real run at each step of a commit, on every system. Only test builds have this
    // hook.
    steps_before_crash_ = parse_number(variable(environment, "MINICTK_TEST_CRASH_AT_STEP"));
#endif
}

void Console::print(std::string_view text) {
    show({}, false);
    has_printed_ = true;
    if (!sys::write(sys::Stream::out, text)) throw failed("cannot write to standard output");
}

void Console::line(std::string_view text) {
    print(printable(text) + '\n');
}

void Console::summary(std::string_view text) {
    if (verbosity_ > Verbosity::quiet) line(text);
}

void Console::note(std::string_view text) {
    if (verbosity_ > Verbosity::quiet) labelled("note", "36", text);
}

void Console::warn(std::string_view text) {
    if (verbosity_ != Verbosity::errors_only) labelled("warning", "33", text);
}

void Console::error(std::string_view text, std::string_view hint) {
    progress_ = {};
    labelled("error", "31", text);
    if (!hint.empty()) labelled("hint", "36", hint);
}

void Console::complain(std::string_view text) {
    show(printable(text) + '\n', false);
}

void Console::labelled(std::string_view label, std::string_view colour, std::string_view text) {
    if (annotates_ && (label == "warning" || label == "error")) {
        show(fmt::format("::{} title=minictk::{}\n", label, replace_all(printable(text), "%", "%25")), true);
    } else {
        show(has_colour_ ? fmt::format("\x1b[1;{}m{}:\x1b[0m {}\n", colour, label, printable(text))
                         : fmt::format("{}: {}\n", label, printable(text)),
             true);
    }
}

Observer Console::observer() {
    return {.on_event = [this](const Event& event) { on_event(event); }, .cancel = &cancel_};
}

void Console::on_event(const Event& event) {
    using Kind = Event::Kind;
#ifdef MINICTK_CRASH_HOOK
    if (event.kind == Kind::step && steps_before_crash_ && --*steps_before_crash_ == 0) sys::crash();
#endif
    if (event.kind == Kind::warning) return warn(event.text);
    if (event.kind == Kind::note) return note(event.text);
    if (event.kind == Kind::detail || event.kind == Kind::step) {
        if (verbosity_ == Verbosity::verbose) labelled("debug", "90", event.text);
        return;
    }
    if (verbosity_ <= Verbosity::quiet) return;
    const auto now = ProgressBars::Clock::now();
    if (is_terminal_) progress_.update(event, now);
    if (event.kind == Kind::finished) {
        show(fmt::format(" {} {}\n", has_colour_ ? "\x1b[32m+\x1b[0m" : "+",
                         printable(event.component + ' ' + event.text)),
             true);
    } else if (is_terminal_ && now - last_drawn_ > std::chrono::milliseconds(80)) {
        show({}, true);
    }
}

void Console::show(const std::string& lines, bool with_bars) {
    auto text = (bars_shown_ > 0 ? fmt::format("\r\x1b[{}A\x1b[J", bars_shown_) : "") + lines;
    bars_shown_ = 0;
    if (is_terminal_ && with_bars) {
        last_drawn_ = ProgressBars::Clock::now();
        for (const auto& bar : progress_.lines(sys::terminal_width().value_or(80), last_drawn_)) {
            text += bar + '\n';
            ++bars_shown_;
        }
    }
    sys::write(sys::Stream::err, text);
}

}  // namespace minictk::cli
