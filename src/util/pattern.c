#include "util/pattern.h"

#define MAX_NODES 2048
#define MAX_DEPTH 16
/* Each of these can double the paths that match nothing, and the library walks every one. */
#define MAX_FORKS 8

typedef struct cost {
   uint32_t nodes, forks;
   bool can_be_empty;
} cost;

typedef struct scanner {
   const char *at;
   bool costly;
} scanner;

static cost scan_alternatives(scanner *s, unsigned depth);

static void
skip_brackets(scanner *s)
{
   s->at += *s->at == '^';
   s->at += *s->at == ']';
   while (*s->at && *s->at != ']') {
      const char *end = NULL;
      if (s->at[0] == '[' && s->at[1] && strchr(":.=", s->at[1]))
         end = strstr(s->at + 2, (char[]){s->at[1], ']', '\0'});
      s->at = end ? end + 2 : s->at + 1;
   }
   s->at += *s->at == ']';
}

static cost
scan_atom(scanner *s, unsigned depth)
{
   char first = *s->at++;
   if (first == '(') {
      cost group = scan_alternatives(s, depth + 1);
      s->at += *s->at == ')';
      group.nodes++;
      return group;
   }
   if (first == '[')
      skip_brackets(s);
   if (first == '\\' && *s->at) {
      char escaped = *s->at++;
      s->costly |= escaped >= '1' && escaped <= '9';
      if (strchr("bB<>`'", escaped))
         return (cost){1, 2, true};
   }
   return (cost){1, .can_be_empty = first == '^' || first == '$'};
}

static uint32_t
scan_count(scanner *s)
{
   uint32_t count = 0;
   for (; *s->at >= '0' && *s->at <= '9'; s->at++)
      count = MIN2(count * 10 + (uint32_t)(*s->at - '0'), MAX_NODES);
   return count;
}

static cost
scan_repetitions(scanner *s, cost atom)
{
   while (!s->costly && *s->at && strchr("?*+{", *s->at)) {
      char sign = *s->at++;
      uint32_t least = sign == '+', copies = least + 1;
      if (sign == '{') {
         least = scan_count(s);
         s->at += *s->at == ',';
         uint32_t most = scan_count(s);
         copies = MAX2(least, most) + 1;
         s->costly |= *s->at == '\\';
         s->at += *s->at == '}';
      }
      s->costly |= atom.can_be_empty && sign != '?';
      atom = (cost){(atom.nodes + 1) * copies, (atom.forks + atom.can_be_empty) * copies,
                    atom.can_be_empty || !least};
      s->costly |= atom.nodes > MAX_NODES || atom.forks > MAX_FORKS;
   }
   return atom;
}

static cost
scan_alternatives(scanner *s, unsigned depth)
{
   cost all = {0};
   s->costly |= depth > MAX_DEPTH;
   for (bool more = true; more && !s->costly; s->at += more) {
      bool can_be_empty = true;
      while (!s->costly && *s->at && *s->at != '|' && (*s->at != ')' || !depth)) {
         cost piece = scan_repetitions(s, scan_atom(s, depth));
         all.nodes += piece.nodes;
         all.forks += piece.forks;
         can_be_empty &= piece.can_be_empty;
         s->costly |= all.nodes > MAX_NODES;
      }
      all.nodes++;
      all.forks += all.can_be_empty && can_be_empty;
      all.can_be_empty |= can_be_empty;
      s->costly |= all.nodes > MAX_NODES || all.forks > MAX_FORKS;
      more = *s->at == '|';
   }
   return all;
}

bool
util_pattern_is_cheap(const char *pattern)
{
   scanner s = {pattern};
   scan_alternatives(&s, 0);
   return !s.costly;
}
