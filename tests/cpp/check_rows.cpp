// Checks the header of `export cpp` against the text of `export rows`, on every row and on each
// tuple that differs from a row in one type, for several targets and for every device.
//
//   check_rows --devices    lists the devices
//   check_rows DIRECTORY    reads rows.tsv there, and DEVICE.tsv for each device

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tosa_tables.h"

using namespace tosa_tables;

namespace {

using Question = std::pair<Op, std::vector<Type>>;

struct Way {
  Version since;
  std::vector<Feature> needs;
};

using Rows = std::map<Question, std::vector<Way>>;

std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

Rows read(const std::string &path) {
  Rows rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> fields = split(line, '\t');
    std::map<std::string, std::string> typeOf;
    for (const std::string &pair : split(fields.at(1), ','))
      typeOf[split(pair, '=').front()] = split(pair, '=').back();
    Question question{find(kOps, fields.at(0)).value(), {}};
    for (const char *variable : info(question.first).variables)
      if (typeOf.at(variable) != "-")
        question.second.push_back(find(kTypes, typeOf.at(variable)).value());
    for (const std::string &all : split(fields.at(3), '|')) {
      Way way{find(kVersions, fields.at(2)).value(), {}};
      for (const std::string &name : split(all, '+'))
        way.needs.push_back(find(kFeatures, name).value());
      rows[question].push_back(way);
    }
  }
  if (rows.empty()) {
    std::cerr << path << " has no rows\n";
    std::exit(1);
  }
  return rows;
}

void require(bool holds, const char *what, const Question &question) {
  if (holds)
    return;
  std::cerr << "FAILED: " << what << ": " << info(question.first).name;
  for (Type type : question.second)
    std::cerr << ' ' << info(type).name;
  std::cerr << '\n';
  std::exit(1);
}

Answer ask(const Question &question, const Target &target) {
  Span<Type> types{question.second.data(), question.second.size()};
  Answer answer = check(question.first, types, target);
  require(allows(question.first, types, target) == bool(answer), "allows and check differ", question);
  return answer;
}

// The specification's rule, on the rows as they were printed.
bool enables(const std::vector<Way> &ways, Version version, Features named) {
  auto takesEffect = [&](Feature id) {
    return named.contains(id) && info(id).since <= version && named.overlaps(info(id).profiles);
  };
  return std::any_of(ways.begin(), ways.end(), [&](const Way &way) {
    return way.since <= version && std::all_of(way.needs.begin(), way.needs.end(), takesEffect);
  });
}

// In each version: everything, and each profile alone, with each extension, and with all of them.
std::vector<Target> targets() {
  Features profiles, extensions;
  for (const FeatureInfo &feature : kFeatures) {
    Features &set = feature.is_profile ? profiles : extensions;
    set = set | feature.id;
  }
  std::vector<Target> all;
  for (const VersionInfo &version : kVersions) {
    all.emplace_back(version.id, profiles | extensions);
    for (const FeatureInfo &profile : kFeatures) {
      if (!profile.is_profile)
        continue;
      all.emplace_back(version.id, extensions | profile.id);
      for (const FeatureInfo &feature : kFeatures)
        all.emplace_back(version.id, profile.id | feature.id);
    }
  }
  return all;
}

void checkRow(const Question &question, const std::vector<Way> &ways, const Target &target) {
  Answer answer = ask(question, target);
  require(bool(answer) == enables(ways, target.version(), target.features()), "wrong verdict", question);
  if (answer)
    return;
  require(answer.verdict == Verdict::kMissing, "nothing is said to be missing", question);
  Version version = answer.missing.version.value_or(target.version());
  Features more = target.features() | answer.missing.features;
  require(enables(ways, version, more), "what is missing does not suffice", question);
  require(!answer.missing.version || !enables(ways, target.version(), more), "a needless version", question);
  for (const FeatureInfo &feature : kFeatures)
    if (answer.missing.features.contains(feature.id))
      require(!enables(ways, version, more - feature.id), "a needless feature", question);
}

// Each tuple that is no row, and is one with a type changed or with one type too many.
std::vector<Question> nearMisses(const Question &row, const Rows &rows) {
  std::vector<Question> misses;
  for (std::size_t column = 0; column <= row.second.size(); ++column)
    for (const TypeInfo &type : kTypes) {
      Question miss = row;
      miss.second.resize(std::max(column + 1, row.second.size()));
      miss.second[column] = type.id;
      if (!rows.count(miss))
        misses.push_back(miss);
    }
  return misses;
}

} // namespace

int main(int argc, char **argv) {
  std::string argument = argc == 2 ? argv[1] : "";
  if (argument == "--devices") {
    for (const DeviceInfo &device : kDevices)
      std::cout << device.name << '\n';
    return 0;
  }
  const Rows rows = read(argument + "/rows.tsv");
  const std::vector<Target> all = targets();
  std::size_t misses = 0;
  for (const auto &[question, ways] : rows) {
    for (const Target &target : all)
      checkRow(question, ways, target);
    for (const Question &miss : nearMisses(question, rows)) {
      Verdict verdict = ask(miss, all[misses++ % all.size()]).verdict;
      require(verdict == Verdict::kNoSuchTuple, "a near miss is taken for a row", miss);
    }
  }
  for (const OpInfo &op : kOps)
    for (const Row &row : op.rows) {
      Question question{op.id, {std::begin(row.types), std::find(std::begin(row.types), std::end(row.types), Type{})}};
      require(rows.count(question), "the header has a row too many", question);
    }
  for (const DeviceInfo &device : kDevices) {
    const Rows had = read(argument + "/" + device.name + ".tsv");
    for (const auto &[question, ways] : rows) {
      Verdict expected = had.count(question) ? Verdict::kAllowed : Verdict::kNotOnDevice;
      require(ask(question, device.id).verdict == expected, device.name, question);
    }
  }
  std::cout << "ok: " << rows.size() << " tuples on " << all.size() << " targets and "
            << kDevices.size() << " devices, and " << misses << " near misses\n";
}
