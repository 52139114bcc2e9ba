// Compiles the compliance table that TABLE names against LLVM's own declarations, and prints one
// line for each entry: operator, tuple, version, requirement.

#include <iostream>

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/IR/TosaProfileCompliance.h"

namespace {

std::vector<std::string> typeNames;

// The width serves as an index, so that a type can be printed by the name that the table uses.
TypeInfo declare(const char *name) {
  typeNames.push_back(name);
  return {TypeID::get<void>(), static_cast<uint32_t>(typeNames.size() - 1)};
}

template <typename Map> void print(const Map &map) {
  for (const auto &[op, groups] : map)
    for (const auto &group : groups) {
      std::vector<std::string> modes;
      for (auto mode : group.mode)
        modes.push_back(stringifyEnum(mode).str());
      llvm::sort(modes);
      for (const auto &[types, version] : group.operandTypeInfoSet) {
        auto names = llvm::map_range(types, [](TypeInfo type) { return typeNames[type.bitWidth]; });
        std::cout << op << '\t' << llvm::join(names, ",") << '\t' << stringifyEnum(version).str()
                  << '\t' << llvm::join(modes, group.condition == allOf ? "+" : "|") << '\n';
      }
    }
}

} // namespace

int main() {
#define TYPE(name) const TypeInfo name##T = declare(#name);
  TYPE(bool) TYPE(i4) TYPE(i8) TYPE(i16) TYPE(i32) TYPE(i48) TYPE(i64)
  TYPE(fp8e4m3) TYPE(fp8e5m2) TYPE(fp16) TYPE(bf16) TYPE(fp32)
  TYPE(fp4e2m1) TYPE(fp6e2m3) TYPE(fp6e3m2) TYPE(mxint8) TYPE(fp8ue8m0)

  OperationProfileComplianceMap profileComplianceMap;
  OperationExtensionComplianceMap extensionComplianceMap;
#include TABLE
  print(profileComplianceMap);
  print(extensionComplianceMap);
}
