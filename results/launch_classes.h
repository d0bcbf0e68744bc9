// Sorts one kernel's launches into classes of about equal length, so that a warm-up does not stand
// for the launches that take the time. Each class has at most one example.
#pragma once

#include "results/run.h"

namespace clscope::results {

class LaunchClasses {
 public:
  // Gives the number of the launch's class.
  std::size_t add(double time_ns);
  // Makes the launch its class's example, unless that has one which is about as typical.
  bool offer_example(std::size_t number, double time_ns);

  const LaunchClass& operator[](std::size_t number) const { return classes_[number]; }
  // Their numbers. The class that takes most time comes first.
  std::vector<std::size_t> ranked() const;

 private:
  std::vector<LaunchClass> classes_;
  std::vector<double> example_ns_;
};

}  // namespace clscope::results
