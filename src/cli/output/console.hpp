#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json/json.hpp"
#include "base/sys/process.hpp"
#include "cli/output/progress_bars.hpp"

namespace minictk::cli {

using sys::variable;

/// Everything that the program prints goes through here: results to stdout, the rest to stderr.
class Console {
public:
    enum class Verbosity { errors_only, quiet, normal, verbose };

    Console(const Variables& environment, const std::atomic<bool>& cancel);
    void set_verbosity(Verbosity verbosity) { verbosity_ = verbosity; }
    /// Prints warnings and errors as GitHub annotations from now on.
    void annotate() { annotates_ = true; }

    /// How hints are worded from now on.
    Hint::Wording wording = Hint::as_flags;

    /// Writes to stdout without escaping, so the caller must have made the text printable.
    void print(std::string_view text);
    void print(const Json& json) { print(std::string_view(json.dump())); }
    void print(const std::string& text) { print(std::string_view(text)); }
    void line(std::string_view text);
    /// Prints a status line to stdout, unless `--quiet` was given.
    void summary(std::string_view text);

    void note(std::string_view text);
    void warn(std::string_view text);
    void error(std::string_view text, std::string_view hint);
    /// Prints a line to stderr, with no label.
    void complain(std::string_view text);

    /// Whether anything has gone to stdout.
    [[nodiscard]] bool has_printed() const { return has_printed_; }
    [[nodiscard]] bool is_terminal() const { return is_terminal_; }
    /// Returns an observer that shows an operation's events, and cancels the operation on Ctrl-C.
    Observer observer();

private:
    void on_event(const Event& event);
    void labelled(std::string_view label, std::string_view colour, std::string_view message);
    /// Writes whole lines to stderr. If `with_bars` is set, redraws the progress bars below them.
    void show(const std::string& lines, bool with_bars);

    const std::atomic<bool>& cancel_;
    Verbosity verbosity_ = Verbosity::normal;
    bool is_terminal_;
    bool has_colour_;
    bool annotates_ = false;
    bool has_printed_ = false;
    std::optional<std::uint64_t> steps_before_crash_;
    ProgressBars progress_;
    std::size_t bars_shown_ = 0;
    ProgressBars::Clock::time_point last_drawn_;
};

}  // namespace minictk::cli
