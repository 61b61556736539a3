#include "trace/symbols/function_name.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace hpctrace {
namespace {

constexpr auto none = std::string_view::npos;

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return text.find(part) != none; });
}

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

// Reads what the demangler wrote, and keeps the names outside all brackets.
class DemangledName {
 public:
  explicit DemangledName(std::string_view text) : rest_(text) {}

  FunctionName shorten() {
    while (!rest_.empty()) {
      if (skip("(anonymous namespace)::")) continue;
      if (starts_operator()) {
        take_operator();
      } else if (rest_.starts_with("{lambda") || rest_.starts_with("$_") || rest_.starts_with("'lambda")) {
        take_lambda();
      } else if (rest_.front() == '(') {
        skip_brackets();
        while (skip(" const") || skip(" volatile") || skip(" &&") || skip(" &")) {
        }
      } else if (rest_.front() == '<' || rest_.front() == '[' || rest_.front() == '{') {
        skip_brackets();
      } else if (skip(" ")) {
        name_.text.clear();  // That was the type of its result.
      } else {
        name_.text += rest_.front();
        rest_.remove_prefix(1);
      }
    }
    if (is_lambda_) name_.takes_code = false;
    return name_;
  }

 private:
  bool skip(std::string_view prefix) {
    const bool is_there = rest_.starts_with(prefix);
    if (is_there) rest_.remove_prefix(prefix.size());
    return is_there;
  }

  // Within round ones, < and > may be operators.
  void skip_brackets() {
    std::size_t size = 0;
    int round = 0;
    int angled = 0;
    do {
      const char letter = rest_[size++];
      if (letter == '(' || letter == '[' || letter == '{') ++round;
      if (letter == ')' || letter == ']' || letter == '}') --round;
      if (round == 0 && letter == '<') ++angled;
      if (round == 0 && letter == '>') --angled;
    } while (size < rest_.size() && (round > 0 || angled > 0));
    name_.takes_code =
        name_.takes_code || holds_any(rest_.substr(0, size), {"{lambda", "$_", "(*)(", "std::function<"});
    rest_.remove_prefix(size);
  }

  [[nodiscard]] bool starts_operator() const {
    constexpr std::string_view word = "operator";
    return rest_.starts_with(word) && rest_.size() > word.size() && !is_word_letter(rest_[word.size()]) &&
           (name_.text.empty() || name_.text.back() == ':');
  }

  void take_operator() {
    const std::string_view all = rest_;
    skip("operator");
    if (rest_.starts_with(' ')) {
      rest_.remove_prefix(std::min(rest_.find_first_of("(<"), rest_.size()));
    } else if (!skip("()") && !skip("[]") && !skip("<=>") && !skip("<<=") && !skip("<<") && !skip("<=") && !skip("<")) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of("+-*/%^&|~!=>,"), rest_.size()));
    }
    name_.text += all.substr(0, all.size() - rest_.size());
    if (rest_.starts_with(" <")) skip(" ");
  }

  // Compilers number lambdas each in their own way, and anew after every edit.
  void take_lambda() {
    if (rest_.front() == '{') skip_brackets();
    rest_.remove_prefix(std::min(rest_.find("::"), rest_.size()));
    name_.text += lambda_name;
    is_lambda_ = skip("::operator()") || skip("::_FUN") || skip("::__invoke");
  }

  std::string_view rest_;
  FunctionName name_;
  bool is_lambda_ = false;
};

FunctionName cxx_name(std::string_view symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), std::free);
  FunctionName name = text ? DemangledName(text.get()).shorten() : FunctionName{};
  if (name.text.empty()) name.text = text ? std::string_view(text.get()) : symbol;
  return name;
}

std::string_view after_last(std::string_view text, std::string_view mark) {
  const std::size_t at = text.rfind(mark);
  return at == none ? text : text.substr(at + mark.size());
}

// Compilers write the source's names in lower case, and their own marks in upper case.
std::string_view fortran_name(std::string_view symbol, bool may_be_fortran) {
  if (symbol == "MAIN__" || symbol == "MAIN_" || symbol == "_QQmain") return "MAIN";
  if (symbol.starts_with("__") && holds_any(symbol, {"_MOD_"})) return after_last(symbol, "_MOD_");  // gfortran
  if (symbol.starts_with("_Q") && holds_any(symbol, {"P"})) return after_last(symbol, "P");          // Flang
  if (!may_be_fortran || symbol.starts_with('_') || !symbol.ends_with('_')) return symbol;
  const std::string_view name = after_last(after_last(symbol.substr(0, symbol.size() - 1), "_mp_"), "_IP_");  // Intel
  return std::ranges::none_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; }) ? name : symbol;
}

// Intel's classic compilers write "L_solve__12__par_region0_2_0", and NVIDIA's "__nv_solve__F1L12_1".
std::string_view parent_of_body(std::string_view symbol) {
  if (symbol.starts_with("__nv_") && holds_any(symbol, {"_F1L"})) return symbol.substr(5, symbol.rfind("_F1L") - 5);
  const std::size_t kind = std::min(symbol.rfind("__par_"), symbol.rfind("__task"));
  if (!symbol.starts_with("L_") || kind == none || kind < 4) return {};
  const std::string_view numbered = symbol.substr(2, kind - 2);
  return numbered.substr(0, numbered.rfind('_'));
}

}  // namespace

FunctionName name_of_symbol(std::string_view symbol, bool may_be_fortran) {
  const std::size_t end = std::min(symbol.find_first_of(".@"), symbol.size());
  bool is_outlined = holds_any(symbol.substr(end), {"._omp_", ".omp_", ".DIR.OMP.", ".extracted"});
  symbol = symbol.substr(0, end);
  if (const std::string_view parent = parent_of_body(symbol); !parent.empty()) {
    symbol = parent;
    is_outlined = true;
  }
  FunctionName name =
      symbol.starts_with("_Z") ? cxx_name(symbol) : FunctionName{std::string(fortran_name(symbol, may_be_fortran))};
  name.is_outlined = is_outlined;
  return name;
}

}  // namespace hpctrace
