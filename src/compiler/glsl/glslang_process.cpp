#include "compiler/glsl/glslang_process.h"

#include <atomic>
#include <mutex>
#include <new>
#include <shared_mutex>

#include <glslang/Public/ShaderLang.h>

namespace glslang
{
/* Version 12.0 leaves its lock held when an exception passes, and has no public header for this.
 * The call does nothing in a thread that does not hold the lock.
 */
void ReleaseGlobalLock() __attribute__((weak));
} // namespace glslang

namespace
{

std::shared_mutex tables_lock; /* shared while the tables are in use */
std::atomic<bool> tables_are_whole;
bool tables_exist;

void
rebuild_tables()
{
   std::unique_lock<std::shared_mutex> lock(tables_lock);
   if (tables_are_whole)
      return;
   if (tables_exist)
      glslang::FinalizeProcess();
   tables_exist = true;
   tables_are_whole = glslang::InitializeProcess();
}

} // namespace

void
glslang_process_run(void (*work)(const void *), const void *input)
{
   std::shared_lock<std::shared_mutex> lock(tables_lock, std::defer_lock);
   try {
      if (!tables_are_whole)
         rebuild_tables();
      lock.lock();
      if (tables_are_whole)
         work(input);
   } catch (const std::bad_alloc &) {
      tables_are_whole = false;
      if (glslang::ReleaseGlobalLock)
         glslang::ReleaseGlobalLock();
   }
}
