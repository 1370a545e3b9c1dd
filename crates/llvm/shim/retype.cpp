// Replaces types throughout a module. LLVM can remap the types of instructions and constants, but a
// symbol whose type changes must be made anew.

#include "shim.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

class Retyper final : ValueMapTypeRemapper, ValueMaterializer {
public:
  // `replacement` returns null for a type that changes only as far as its parts do.
  explicit Retyper(function_ref<Type *(Type *)> replacement) : replacement(replacement) {}

  void run(Module &module) {
    SetVector<GlobalValue *> replaced;
    for (GlobalValue &symbol : module.global_values())
      if (remapType(symbol.getType()) != symbol.getType() ||
          remapType(symbol.getValueType()) != symbol.getValueType())
        replaced.insert(&symbol);
    for (GlobalValue *old : replaced) {
      GlobalValue *successor = recreate(*old);
      // `takeName` would not let a function see that it is an intrinsic.
      std::string name = old->getName().str();
      old->setName("");
      successor->setName(name);
      values[old] = successor;
    }
    for (GlobalValue &symbol : module.global_values())
      if (!replaced.contains(&symbol))
        remapContents(symbol);
    for (NamedMDNode &list : module.named_metadata())
      for (unsigned at = 0; at < list.getNumOperands(); at++)
        list.setOperand(at, mapper().mapMDNode(*list.getOperand(at)));

    // They may refer to one another.
    for (GlobalValue *old : replaced)
      old->dropAllReferences();
    for (GlobalValue *old : replaced) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
    }
    // The name of an overloaded intrinsic spells its types.
    for (Function &function : make_early_inc_range(module))
      if (auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
  }

private:
  function_ref<Type *(Type *)> replacement;
  DenseMap<Type *, Type *> types;
  ValueToValueMapTy values;
  // The initialiser, aliasee or resolver that each new symbol is still to be given.
  DenseMap<GlobalValue *, Constant *> pending;

  ValueMapper mapper() {
    return ValueMapper(values, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, this, this);
  }

  Type *remapType(Type *type) override {
    if (Type *known = types.lookup(type))
      return known;
    Type *result = replacement(type);
    result = result ? result : withRemappedParts(type);
    types[type] = result;
    return result;
  }

  Type *withRemappedParts(Type *type) {
    auto parts = to_vector(map_range(type->subtypes(), [&](Type *it) { return remapType(it); }));
    if (equal(parts, type->subtypes()))
      return type;
    if (auto *array = dyn_cast<ArrayType>(type))
      return ArrayType::get(parts[0], array->getNumElements());
    if (auto *vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    auto *record = dyn_cast<StructType>(type);
    if (!record)
      return type;
    if (record->isLiteral())
      return StructType::get(type->getContext(), parts, record->isPacked());
    std::string name = record->getName().str();
    record->setName("");
    return StructType::create(type->getContext(), parts, name, record->isPacked());
  }

  // A cast between two address spaces that have become one would be invalid.
  Value *materialize(Value *value) override {
    auto *cast = dyn_cast<ConstantExpr>(value);
    if (!cast || cast->getOpcode() != Instruction::AddrSpaceCast ||
        remapType(cast->getType()) != remapType(cast->getOperand(0)->getType()))
      return nullptr;
    return mapper().mapValue(*cast->getOperand(0));
  }

  // A function hands over its body, still in the old types.
  GlobalValue *recreate(GlobalValue &old) {
    Module &module = *old.getParent();
    Type *type = remapType(old.getValueType());
    unsigned space = remapType(old.getType())->getPointerAddressSpace();
    if (auto *function = dyn_cast<Function>(&old)) {
      auto *successor = Function::Create(cast<FunctionType>(type), old.getLinkage(), space);
      module.getFunctionList().insert(function->getIterator(), successor);
      copyProperties(*function, *successor);
      successor->splice(successor->end(), function);
      for (auto [from, to] : zip(function->args(), successor->args())) {
        to.takeName(&from);
        values[&from] = &to;
      }
      return successor;
    }
    if (auto *variable = dyn_cast<GlobalVariable>(&old)) {
      auto *successor = new GlobalVariable(module, type, variable->isConstant(), old.getLinkage(),
                                           nullptr, "", variable, old.getThreadLocalMode(), space);
      copyProperties(*variable, *successor);
      pending[successor] = variable->hasInitializer() ? variable->getInitializer() : nullptr;
      return successor;
    }
    if (auto *alias = dyn_cast<GlobalAlias>(&old)) {
      auto *successor = GlobalAlias::create(type, space, old.getLinkage(), "", &module);
      successor->copyAttributesFrom(alias);
      pending[successor] = alias->getAliasee();
      return successor;
    }
    auto *successor = GlobalIFunc::create(type, space, old.getLinkage(), "", nullptr, &module);
    successor->copyAttributesFrom(cast<GlobalIFunc>(&old));
    pending[successor] = cast<GlobalIFunc>(old).getResolver();
    return successor;
  }

  template <class Object> static void copyProperties(Object &from, Object &to) {
    to.copyAttributesFrom(&from);
    to.setComdat(from.getComdat());
    to.copyMetadata(&from, 0);
    from.clearMetadata();
  }

  void remapContents(GlobalValue &symbol) {
    if (auto *function = dyn_cast<Function>(&symbol))
      return remapFunction(*function);
    Value *old = symbol.getNumOperands() ? symbol.getOperand(0) : nullptr;
    if (Value *contents = old ? old : pending.lookup(&symbol)) {
      Constant *mapped = mapper().mapConstant(*cast<Constant>(contents));
      if (auto *variable = dyn_cast<GlobalVariable>(&symbol))
        variable->setInitializer(mapped);
      else
        symbol.setOperand(0, mapped);
    }
  }

  void remapFunction(Function &function) {
    mapper().remapFunction(function);
    for (Instruction &inst : make_early_inc_range(instructions(function)))
      if (isa<AddrSpaceCastInst>(inst) && inst.getType() == inst.getOperand(0)->getType()) {
        inst.replaceAllUsesWith(inst.getOperand(0));
        inst.eraseFromParent();
      }
    // Such as `byval(%struct.S)`.
    AttributeList attributes = function.getAttributes();
    for (unsigned index : attributes.indexes())
      for (Attribute attribute : function.getAttributes().getAttributes(index))
        if (attribute.isTypeAttribute())
          attributes = attributes.replaceAttributeTypeAtIndex(function.getContext(), index,
                                                              attribute.getKindAsEnum(),
                                                              remapType(attribute.getValueAsType()));
    function.setAttributes(attributes);
  }
};

} // namespace

extern "C" {

// Moves all symbols and pointers of one address space to another.
Status lf_replace_address_space(Module *module, unsigned from, unsigned to, Sink message) {
  return guarded(message, [&] {
    Retyper([&](Type *type) -> Type * {
      bool matches = type->isPointerTy() && type->getPointerAddressSpace() == from;
      return matches ? PointerType::get(module->getContext(), to) : nullptr;
    }).run(*module);
    return true;
  });
}

// Makes the target extension types of these names pointers, whatever their parameters.
Status lf_replace_target_types(Module *module, const Text *names, size_t count, Sink message) {
  return guarded(message, [&] {
    Retyper([&](Type *type) -> Type * {
      auto *named = dyn_cast<TargetExtType>(type);
      auto matches = [&](StringRef name) { return named && named->getName() == name; };
      return any_of(ArrayRef(names, count), matches) ? PointerType::get(module->getContext(), 0)
                                                     : nullptr;
    }).run(*module);
    return true;
  });
}
}
