#include "report/html.h"

#include "report/text.h"

namespace clscope::report {

std::string html_page(const json::value& document) {
  std::string page = "<!doctype html><meta charset=utf-8><pre>";
  for (const char each : text_report(document)) {
    page += each == '<' ? "&lt;" : each == '&' ? "&amp;" : std::string(1, each);
  }
  return page + "</pre>\n";
}

}  // namespace clscope::report
