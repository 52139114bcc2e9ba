//
// Which TOSA operator takes which element types on which target, as C++17 constexpr tables. Nothing
// here allocates or runs before main.
//
//   using namespace tosa_tables;
//   constexpr Target target{Version::k1_0, Feature::kProInt | Feature::kInt16, Level::k8k};
//   static_assert(allows(Op::kAdd, {Type::kI32}, target));
//   static_assert(check(Op::kAdd, {Type::kFp32}, target).missing.features == Feature::kProFp);
//
// Rules and shapes are not in it: an operation with allowed types may still have a wrong rank, size
// or attribute, exceed its level, or break a rule of its device. `tosa-check` judges those.
//
// An enumerator's value changes when the specification grows. Store names, and read them with `find`.

#ifndef TOSA_TABLES_H
#define TOSA_TABLES_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace tosa_tables {

@ENUMS@
// A view of an array, or of a braced list that is a function's argument.
template <typename T> class Span {
public:
  constexpr Span() = default;
  constexpr Span(const T *data, std::size_t size) : data_(data), size_(size) {}
  constexpr Span(const std::initializer_list<T> &list) : Span(list.begin(), list.size()) {}
  template <std::size_t N> constexpr Span(const T (&array)[N]) : Span(array, N) {}

  constexpr const T *begin() const { return data_; }
  constexpr const T *end() const { return data_ + size_; }
  constexpr std::size_t size() const { return size_; }
  constexpr const T &operator[](std::size_t index) const { return data_[index]; }

private:
  const T *data_ = nullptr;
  std::size_t size_ = 0;
};

// A set of up to 128 enumerators.
template <typename Enum> class Set {
public:
  constexpr Set() = default;
  constexpr Set(Enum one) {
    (static_cast<unsigned>(one) < 64 ? low_ : high_) = 1ull << static_cast<unsigned>(one) % 64;
  }
  constexpr Set(std::initializer_list<Enum> list) {
    for (Enum one : list)
      *this = *this | one;
  }

  constexpr bool empty() const { return (low_ | high_) == 0; }
  constexpr bool contains(Set other) const { return (other - *this).empty(); }
  constexpr bool overlaps(Set other) const { return *this - other != *this; }

  friend constexpr Set operator|(Set a, Set b) { return Set(a.low_ | b.low_, a.high_ | b.high_); }
  friend constexpr Set operator-(Set a, Set b) { return Set(a.low_ & ~b.low_, a.high_ & ~b.high_); }
  friend constexpr bool operator==(Set a, Set b) { return a.low_ == b.low_ && a.high_ == b.high_; }
  friend constexpr bool operator!=(Set a, Set b) { return !(a == b); }

private:
  constexpr Set(std::uint64_t low, std::uint64_t high) : low_(low), high_(high) {}
  std::uint64_t low_ = 0, high_ = 0;
};

using Features = Set<Feature>;
using Devices = Set<Device>;

constexpr Features operator|(Feature a, Feature b) { return Features(a) | b; }
constexpr Devices operator|(Device a, Device b) { return Devices(a) | b; }

struct VersionInfo {
  Version id;
  const char *name;
  bool is_draft;
};

// An extension takes effect only from `since`, and only beside one of its `profiles`.
struct FeatureInfo {
  Feature id;
  const char *name;
  bool is_profile;
  Version since;
  Features profiles;
};

struct LimitInfo {
  Limit id;
  const char *name;
};

struct LevelInfo {
  Level id;
  const char *name;
  std::int64_t limits[kLimitCount];
};

struct TypeInfo {
  Type id;
  const char *name;
  unsigned bits;
};

struct DeviceInfo {
  Device id;
  const char *name;
  Version version;
  Features features;
  Level level;
};

// Another name that a device goes by, or the name of one of its sizes.
struct DeviceAlias {
  const char *name;
  Device id;
};

// One way to enable one tuple: a version, with all of some profiles and extensions.
struct Row {
  // One for each of the operator's variables. A row may do without the last ones, such as the scale
  // of an unscaled tensor; they are `Type{}`, which is no type.
  Type types[kMostVariables];
  Version since;
  Features needs;
  Devices lacked_by = {};
};

struct OpInfo {
  Op id;
  const char *name;
  Version since;
  // The specification's type variables, in the order of a tuple.
  Span<const char *> variables;
  // How many of those a question must give. The rest follow from them, as a zero point's type does.
  std::size_t independent_variables;
  // Sorted by tuple. A tuple has a row for each way to enable it.
  Span<Row> rows;
};

@TABLES@
constexpr const VersionInfo &info(Version id) { return kVersions[static_cast<std::size_t>(id)]; }
constexpr const FeatureInfo &info(Feature id) { return kFeatures[static_cast<std::size_t>(id)]; }
constexpr const LimitInfo &info(Limit id) { return kLimits[static_cast<std::size_t>(id)]; }
constexpr const LevelInfo &info(Level id) { return kLevels[static_cast<std::size_t>(id)]; }
constexpr const TypeInfo &info(Type id) { return kTypes[static_cast<std::size_t>(id) - 1]; }
constexpr const DeviceInfo &info(Device id) { return kDevices[static_cast<std::size_t>(id)]; }
constexpr const OpInfo &info(Op id) { return kOps[static_cast<std::size_t>(id)]; }

constexpr std::int64_t limit(Level level, Limit which) {
  return info(level).limits[static_cast<std::size_t>(which)];
}

// What has exactly this name in one of the tables above, as in `find(kOps, "conv2d")`.
template <typename Info, std::size_t N>
constexpr std::optional<decltype(Info::id)> find(const std::array<Info, N> &table,
                                                 std::string_view name) {
  for (const Info &entry : table)
    if (name == entry.name)
      return entry.id;
  return std::nullopt;
}

class Target {
public:
  constexpr Target(Version version, Features features, Level level = Level{})
      : version_(version), level_(level), named_(features) {
    for (const FeatureInfo &feature : kFeatures)
      if (features.contains(feature.id) && feature.since <= version &&
          features.overlaps(feature.profiles))
        effective_ = effective_ | feature.id;
  }

  // A device is a whole target.
  constexpr Target(Device device)
      : Target(info(device).version, info(device).features, info(device).level) {
    device_ = device;
  }

  constexpr Version version() const { return version_; }
  constexpr Level level() const { return level_; }
  // As they were given, whether or not each takes effect.
  constexpr Features features() const { return named_; }
  constexpr bool is_device() const { return !device_.empty(); }

  constexpr bool has(const Row &row) const {
    return row.since <= version_ && effective_.contains(row.needs) &&
           !row.lacked_by.overlaps(device_);
  }

private:
  Version version_;
  Level level_;
  Features named_, effective_;
  Devices device_;
};

// What a target must gain.
struct Missing {
  // Set if the target's version is too old.
  std::optional<Version> version;
  Features features;
};

enum class Verdict : std::uint8_t {
  kAllowed,
  // A larger target allows the tuple; `Answer::missing` is the least that it takes.
  kMissing,
  // The tuple is valid TOSA, which the target's device lacks.
  kNotOnDevice,
  // No target allows the tuple, or it has the wrong length.
  kNoSuchTuple,
};

struct Answer {
  Verdict verdict;
  Missing missing = {};

  constexpr explicit operator bool() const { return verdict == Verdict::kAllowed; }
};

namespace detail {

// Orders a row against a tuple. Variables that the tuple leaves out count only if it must give them.
constexpr int compare(const OpInfo &op, const Row &row, Span<Type> types) {
  for (std::size_t index = 0; index < types.size() || index < op.independent_variables; ++index) {
    Type given = index < types.size() ? types[index] : Type{};
    if (row.types[index] != given)
      return row.types[index] < given ? -1 : 1;
  }
  return 0;
}

// What `target` lacks of `row`. Nothing enables a row whose extension has lost all its profiles.
constexpr std::optional<Missing> missing(const Row &row, const Target &target) {
  Features named = target.features() | row.needs;
  Version since = row.since;
  for (const FeatureInfo &feature : kFeatures) {
    if (!row.needs.contains(feature.id))
      continue;
    if (feature.profiles.empty())
      return std::nullopt;
    since = feature.since > since ? feature.since : since;
    for (const FeatureInfo &profile : kFeatures)
      if (!named.overlaps(feature.profiles) && feature.profiles.contains(profile.id))
        named = named | profile.id;
  }
  return Missing{since > target.version() ? std::optional(since) : std::nullopt,
                 named - target.features()};
}

// Orders by the number of additions, then by the number of profiles, then by the need of a version.
constexpr unsigned cost(const Missing &missing) {
  constexpr unsigned kAddition = 1024, kProfile = 2, kVersion = 1;
  unsigned total = missing.version ? kAddition + kVersion : 0;
  for (const FeatureInfo &feature : kFeatures)
    if (missing.features.contains(feature.id))
      total += kAddition + (feature.is_profile ? kProfile : 0);
  return total;
}

} // namespace detail

// The rows of one tuple, found by binary search. `types` follows `info(op).variables`.
constexpr Span<Row> rows_of(Op id, Span<Type> types) {
  const OpInfo &op = info(id);
  if (types.size() > op.variables.size())
    return {};
  std::size_t first = 0, end = op.rows.size();
  while (first < end) {
    std::size_t middle = (first + end) / 2;
    if (detail::compare(op, op.rows[middle], types) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  while (end < op.rows.size() && detail::compare(op, op.rows[end], types) == 0)
    ++end;
  return {op.rows.begin() + first, end - first};
}

// Whether `target` allows the tuple.
constexpr bool allows(Op op, Span<Type> types, const Target &target) {
  for (const Row &row : rows_of(op, types))
    if (target.has(row))
      return true;
  return false;
}

// Whether `target` allows the tuple and, if not, what is missing.
constexpr Answer check(Op op, Span<Type> types, const Target &target) {
  Answer best{Verdict::kNoSuchTuple};
  if (allows(op, types, target))
    return {Verdict::kAllowed};
  for (const Row &row : rows_of(op, types)) {
    if (target.is_device())
      return {Verdict::kNotOnDevice};
    std::optional<Missing> missing = detail::missing(row, target);
    bool is_first = best.verdict == Verdict::kNoSuchTuple;
    if (missing && (is_first || detail::cost(*missing) < detail::cost(best.missing)))
      best = {Verdict::kMissing, *missing};
  }
  return best;
}

} // namespace tosa_tables

#endif // TOSA_TABLES_H
