/* glslang's tables of keywords and built-ins, which all of a process's threads share. It fills them
 * on demand, so running out of memory can leave them half made; the next use then starts afresh.
 */
#pragma once

/* For the bridges. If memory runs out, `work` is cut short or is not called. */
void glslang_process_run(void (*work)(const void *), const void *input);
