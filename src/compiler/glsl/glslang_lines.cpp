/* glslang starts a line at an operator, so `if (flag)` would count as part of the statement before
 * it. A copy of the variable is an operator, and costs nothing.
 */
#include "compiler/glsl/glslang_lines.h"

#include <glslang/MachineIndependent/localintermediate.h>

namespace
{

struct open_switch : glslang::TIntermSwitch {
   static constexpr auto selector = &open_switch::condition;
};

glslang::TIntermTyped *
with_line(glslang::TIntermTyped *condition)
{
   if (!condition->getAsSymbolNode() || condition->getQualifier().isConstant())
      return condition;
   auto *copy = new glslang::TIntermUnary(glslang::EOpCopyObject);
   copy->setType(glslang::TType(condition->getBasicType()));
   copy->setOperand(condition);
   copy->setLoc(condition->getLoc());
   return copy;
}

struct condition_marker : glslang::TIntermTraverser {
   bool visitSelection(glslang::TVisit, glslang::TIntermSelection *node) override
   {
      node->setCondition(with_line(node->getCondition()));
      return true;
   }

   bool visitSwitch(glslang::TVisit, glslang::TIntermSwitch *node) override
   {
      node->*open_switch::selector = with_line(node->getCondition()->getAsTyped());
      return true;
   }
};

} // namespace

void
glslang_complete_lines(glslang::TIntermediate &tree)
{
   condition_marker marker;
   tree.getTreeRoot()->traverse(&marker);
}
