/* Corrects glslang's parser where it departs from GLSL ES 1.00.
 *
 * glslang has no hook for these rules, but it is linked statically, so the linker's --wrap sends
 * its calls from one of its files to another through here. Each function takes the method's object
 * as its first argument, and changes nothing for another version of the language. meson.build lists
 * the same symbols.
 */
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include <glslang/MachineIndependent/ParseHelper.h>

using namespace glslang;

/* Declares `name`, which glslang will call, and real_`name`, which is its own method. */
#define WRAP(symbol, result, name, ...)                                                            \
   result name(__VA_ARGS__) asm("__wrap_" symbol);                                                 \
   result real_##name(__VA_ARGS__) asm("__real_" symbol)

WRAP("_ZN7glslang13TIntermediate8addCommaEPNS_12TIntermTypedES2_RKNS_10TSourceLocE", TIntermTyped *,
     add_comma, TIntermediate *, TIntermTyped *, TIntermTyped *, const TSourceLoc &);
WRAP("_ZN7glslang13TIntermediate4foldEPNS_16TIntermAggregateE", TIntermTyped *, fold_call,
     TIntermediate *, TIntermAggregate *);
WRAP("_ZN7glslang13TParseContext24handleFunctionDeclaratorERKNS_10TSourceLocERNS_9TFunctionEb",
     TFunction *, declare_function, TParseContext *, const TSourceLoc &, TFunction &, bool);
WRAP("_ZN7glslang14TParseVersions15profileRequiresERKNS_10TSourceLocEiiPKcS5_", void,
     require_version, TParseVersions *, const TSourceLoc &, int, int, const char *, const char *);
WRAP("_ZN7glslang17TParseContextBase7ppErrorERKNS_10TSourceLocEPKcS5_S5_z", void,
     preprocessor_error, TParseContextBase *, const TSourceLoc &, const char *, const char *,
     const char *, ...);

static bool
is_es_100(const TIntermediate &tree)
{
   return tree.getProfile() == EEsProfile && tree.getVersion() == 100;
}

/* Any operator on constants gives a constant (section 5.10). Later versions except the comma. */
TIntermTyped *
add_comma(TIntermediate *tree, TIntermTyped *left, TIntermTyped *right, const TSourceLoc &place)
{
   if (is_es_100(*tree) && left->getAsConstantUnion() && right->getAsConstantUnion())
      return right;
   return real_add_comma(tree, left, right, place);
}

/* So does any built-in function. The one call with this operator is matrixCompMult. */
TIntermTyped *
fold_call(TIntermediate *tree, TIntermAggregate *call)
{
   if (is_es_100(*tree) && call->getOp() == EOpMul && call->getSequence().size() == 2) {
      const TIntermConstantUnion *left = call->getSequence()[0]->getAsConstantUnion();
      const TIntermConstantUnion *right = call->getSequence()[1]->getAsConstantUnion();
      if (left && right)
         return left->fold(EOpMul, right);
   }
   return real_fold_call(tree, call);
}

/* A result's precision must be the same in each declaration, as a parameter's must. */
TFunction *
declare_function(TParseContext *parser, const TSourceLoc &place, TFunction &function,
                 bool is_prototype)
{
   if (is_es_100(parser->intermediate)) {
      bool is_built_in = false;
      const TSymbol *earlier = parser->symbolTable.find(function.getMangledName(), &is_built_in);
      if (earlier && !is_built_in &&
          earlier->getType().getQualifier().precision !=
             function.getType().getQualifier().precision)
         parser->error(place, "the result had another precision in an earlier declaration",
                       function.getName().c_str(), "");
   }
   return real_declare_function(parser, place, function, is_prototype);
}

/* The grammar has no `float[2] x`, but Mesa takes it for `float x[2]`, so shaders have it. Array
 * results and constructors are refused by other checks.
 */
void
require_version(TParseVersions *parser, const TSourceLoc &place, int profiles, int version,
                const char *extension, const char *feature)
{
   if (!is_es_100(parser->intermediate) || strcmp(feature, "arrayed type") != 0)
      real_require_version(parser, place, profiles, version, extension, feature);
}

/* The Khronos CTS requires a `defined` that comes from a macro to work. glslang evaluates it after
 * its complaint.
 */
void
preprocessor_error(TParseContextBase *parser, const TSourceLoc &place, const char *reason,
                   const char *token, const char *format, ...)
{
   if (is_es_100(parser->intermediate) && strcmp(token, "defined") == 0 &&
       strstr(reason, "expanded from macros"))
      return;

   char details[2 * MaxTokenLength];
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(details, sizeof(details), format, arguments);
   va_end(arguments);
   real_preprocessor_error(parser, place, reason, token, "%s", details);
}
