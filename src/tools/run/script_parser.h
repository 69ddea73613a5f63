/* The parser's state, and its reading of words. Private to the script_*.c files. */
#pragma once

#include "tools/run/script.h"

typedef struct script_parser {
   util_job *job;
   script *script;
   uint32_t line;
   char *rest; /* of the line, without its comment */
   bool is_beyond_ascii;

   /* Set by one command for those that follow. */
   value_layout push_layout, ubo_layout, ssbo_layout;
   value_tolerance tolerance;
   script_clear clear;
   script_pipeline pipeline;
   bool pipeline_changed; /* since the last draw */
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

/* Takes the name of a stage if there is one. A stage that Tepui lacks is SHADER_STAGE_COUNT. */
bool script_accept_stage(script_parser *p, shader_stage *stage);
/* `aspects` are those of which the format must have one. */
const registry_format *script_find_format(script_parser *p, const char *name,
                                          VkImageAspectFlags aspects);

void script_add_command(script_parser *p, script_command command);

/* One line of the [vertex data] or the [indices] section. */
void script_parse_vertex_line(script_parser *p);
void script_parse_index_line(script_parser *p);

/* Sets the state that a script starts with. */
void script_reset_pipeline(script_pipeline *pipeline);
/* Returns whether the line sets a property of the pipeline or names an entry point. */
bool script_accept_state(script_parser *p);
VkPrimitiveTopology script_take_topology(script_parser *p);

double script_take_real(script_parser *p, const char *what);
/* The rest of these commands, after their first word. */
void script_parse_clear(script_parser *p);
void script_parse_draw(script_parser *p);
void script_parse_pixel_probe(script_parser *p, bool relative);
/* Once all sections have been read: no draw may pass the end of the vertices or the indices. */
void script_check_draws(script_parser *p);

/* One line of the [test] section. */
void script_parse_command(script_parser *p);
