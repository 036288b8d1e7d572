//===- Trace.cpp - A profile in the Trace Event format --------------------===//

#include "tuff-run/Trace.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

std::string tuff::tools::makeTrace(const runtime::Profile &profile,
                                   const char *device) {
  json::Array events;
  auto add = [&](json::Object event) {
    event["pid"] = event["tid"] = 1;
    events.push_back(std::move(event));
  };
  add(json::Object{{"ph", "M"},
                   {"name", "process_name"},
                   {"args", json::Object{{"name", json::fixUTF8(device)}}}});
  // Whole nanoseconds keep an event from seeming to overlap the next.
  double start = 0;
  for (size_t i = 0; i < profile.size(); ++i) {
    const tuff_launch_info &launch = profile[i];
    double length = std::round(launch.seconds * 1e9);
    add(json::Object{
        {"ph", "X"},
        {"name", json::fixUTF8(launch.kernel)},
        {"ts", start / 1e3},
        {"dur", length / 1e3},
        {"args", json::Object{{"location", json::fixUTF8(launch.location)},
                              {"bytes", launch.bytes},
                              {"flops", launch.flops}}}});
    start += length;
  }
  std::string text;
  raw_string_ostream(text) << json::Value(json::Object{
                                  {"traceEvents", std::move(events)}})
                           << "\n";
  return text;
}
