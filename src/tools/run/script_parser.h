/* The parser's state, and its reading of words. Private to the script_*.c files. */
#pragma once

#include "tools/run/script.h"

typedef struct script_parser {
   util_job *job;
   script *script;
   uint32_t line;
   char *rest; /* of the line, without its comment */

   /* Set by one command for those that follow. */
   value_layout push_layout, ubo_layout, ssbo_layout;
   value_tolerance tolerance;
   const char *compute_entry_point;
} script_parser;

_Noreturn void script_fail(script_parser *p, const char *format, ...) PRINTFLIKE(2, 3);

bool script_at_end(script_parser *p);
void script_expect_end(script_parser *p);
/* Takes the next word if it is `word`. */
bool script_accept(script_parser *p, const char *word);
/* These fail if the line has no such thing; `what` names it in the message. */
char *script_take_word(script_parser *p, const char *what);
uint32_t script_take_number(script_parser *p, const char *what);

/* Reads decimal numbers from `text`, each after the first introduced by its own character of
 * `separators`. Returns how many; 0 if the text is anything else.
 */
unsigned script_split_numbers(const char *text, const char *separators, uint32_t *numbers);

/* One line of the [test] section. */
void script_parse_command(script_parser *p);
