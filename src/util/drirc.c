#include "util/drirc.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <expat.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/pattern.h"

#define MAX_OPTIONS 32

typedef struct drirc_reader {
   const util_drirc_query *query;
   const char *path;
   XML_Parser parser;
   unsigned depth;
   unsigned matched_depth; /* how many of the open elements apply to this client */
   uint32_t values[MAX_OPTIONS];
} drirc_reader;

static PRINTFLIKE(2, 3) void warn(const util_drirc_query *query, const char *format, ...)
{
   util_error error;
   va_list args;
   va_start(args, format);
   util_error_vset(&error, UTIL_ERROR_INVALID, format, args);
   va_end(args);
   query->warn(query->data, error.message);
}

static void
warn_here(const drirc_reader *reader, const char *text, const char *problem)
{
   warn(reader->query, "%s:%lu: \"%s\" %s", reader->path,
        (unsigned long)XML_GetCurrentLineNumber(reader->parser), text, problem);
}

/* Returns what follows the number, or NULL. */
static const char *
parse_number(const char *text, uint32_t *number)
{
   if (!isdigit((unsigned char)text[0]))
      return NULL;
   char *end;
   unsigned long long value = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
   *number = (uint32_t)value;
   return value <= UINT32_MAX ? end : NULL;
}

static bool
parse_value(const util_drirc_option *option, const char *text, uint32_t *value)
{
   uint32_t number = strcmp(text, "true") == 0;
   if (!number && strcmp(text, "false") != 0) {
      const char *end = parse_number(text, &number);
      if (!end || *end)
         return false;
   }
   if (number > option->max)
      return false;
   *value = number;
   return true;
}

/* `range` is "N" or "LOW:HIGH". */
static bool
version_matches(const drirc_reader *reader, const char *range, uint32_t version)
{
   uint32_t low = 0;
   const char *end = parse_number(range, &low);
   uint32_t high = low;
   if (end && *end == ':')
      end = parse_number(end + 1, &high);
   if (!end || *end) {
      warn_here(reader, range, "is not a range of versions");
      return false;
   }
   return version >= low && version <= high;
}

static bool
name_matches(const drirc_reader *reader, const char *pattern, const char *name)
{
   if (!name)
      return false;
   if (!util_pattern_is_cheap(pattern)) {
      warn_here(reader, pattern, "is too complex a regular expression");
      return false;
   }
   regex_t expression;
   if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
      warn_here(reader, pattern, "is not a regular expression");
      return false;
   }
   bool matches = regexec(&expression, name, 0, NULL, 0) == 0;
   regfree(&expression);
   return matches;
}

/* A condition that we cannot test, such as a checksum of the program, is not met. */
static bool
condition_holds(const drirc_reader *reader, const char *name, const char *value)
{
   const util_drirc_client *client = &reader->query->client;
   if (strcmp(name, "driver") == 0)
      return strcmp(value, client->driver) == 0;
   if (strcmp(name, "executable") == 0)
      return client->executable && strcmp(value, client->executable) == 0;
   if (strcmp(name, "executable_regexp") == 0)
      return name_matches(reader, value, client->executable);
   if (strcmp(name, "application_name_match") == 0)
      return name_matches(reader, value, client->application);
   if (strcmp(name, "application_versions") == 0)
      return version_matches(reader, value, client->application_version);
   if (strcmp(name, "engine_name_match") == 0)
      return name_matches(reader, value, client->engine);
   if (strcmp(name, "engine_versions") == 0)
      return version_matches(reader, value, client->engine_version);
   return strcmp(name, "name") == 0;
}

static bool
conditions_hold(const drirc_reader *reader, const char **attributes)
{
   for (; attributes[0]; attributes += 2) {
      if (!condition_holds(reader, attributes[0], attributes[1]))
         return false;
   }
   return true;
}

static const char *
find_attribute(const char **attributes, const char *name)
{
   for (; attributes[0]; attributes += 2) {
      if (strcmp(attributes[0], name) == 0)
         return attributes[1];
   }
   return "";
}

/* Options that we do not know belong to other drivers, unless they start with this one's name. */
static void
read_option(drirc_reader *reader, const char **attributes)
{
   const char *name = find_attribute(attributes, "name");
   const char *value = find_attribute(attributes, "value");
   for (size_t i = 0; i < reader->query->num_options; i++) {
      const util_drirc_option *option = &reader->query->options[i];
      if (strcmp(option->name, name) != 0)
         continue;
      if (!parse_value(option, value, &reader->values[i]))
         warn_here(reader, value, "is not a value that this option can take");
      return;
   }
   const char *driver = reader->query->client.driver;
   if (strncasecmp(name, driver, strlen(driver)) == 0)
      warn_here(reader, name, "is not the name of an option");
}

static void XMLCALL
open_element(void *data, const char *element, const char **attributes)
{
   /* The elements allowed at each depth. */
   static const char *const nesting[][2] = {
      {"driconf", ""},
      {"device", ""},
      {"application", "engine"},
      {"option", ""},
   };
   drirc_reader *reader = data;
   unsigned depth = reader->depth++;
   if (depth != reader->matched_depth)
      return;

   if (strcmp(element, nesting[depth][0]) != 0 && strcmp(element, nesting[depth][1]) != 0)
      warn_here(reader, element, "is out of place: nest driconf, device, application and option");
   else if (depth + 1 == ARRAY_SIZE(nesting))
      read_option(reader, attributes);
   else
      reader->matched_depth += conditions_hold(reader, attributes);
}

static void XMLCALL
close_element(void *data, const char *element)
{
   drirc_reader *reader = data;
   reader->depth--;
   reader->matched_depth = MIN2(reader->matched_depth, reader->depth);
}

static bool
parse_stream(drirc_reader *reader, FILE *file)
{
   XML_SetUserData(reader->parser, reader);
   XML_SetElementHandler(reader->parser, open_element, close_element);
   for (bool last = false; !last;) {
      char text[4096];
      size_t size = fread(text, 1, sizeof(text), file);
      last = size < sizeof(text);
      if (XML_Parse(reader->parser, text, (int)size, last) != XML_STATUS_OK) {
         warn(reader->query, "%s:%lu: %s", reader->path,
              (unsigned long)XML_GetCurrentLineNumber(reader->parser),
              XML_ErrorString(XML_GetErrorCode(reader->parser)));
         return false;
      }
   }
   return true;
}

void
util_drirc_read_file(const util_drirc_query *query, const char *path)
{
   assert(query->num_options <= MAX_OPTIONS);
   FILE *file = fopen(path, "re");
   if (!file) {
      if (errno != ENOENT)
         warn(query, "%s: %m", path);
      return;
   }

   drirc_reader reader = {.query = query, .path = path, .parser = XML_ParserCreate(NULL)};
   for (size_t i = 0; i < query->num_options; i++)
      reader.values[i] = *query->options[i].value;
   if (reader.parser && parse_stream(&reader, file)) {
      for (size_t i = 0; i < query->num_options; i++)
         *query->options[i].value = reader.values[i];
   }
   XML_ParserFree(reader.parser);
   fclose(file);
}

static void
read_file_in(const util_drirc_query *query, const char *folder, const char *name)
{
   char path[PATH_MAX];
   if (snprintf(path, sizeof(path), "%s/%s", folder, name) < PATH_MAX)
      util_drirc_read_file(query, path);
}

static int
is_conf_file(const struct dirent *item)
{
   const char *suffix = strrchr(item->d_name, '.');
   return suffix && strcmp(suffix, ".conf") == 0;
}

static void
read_folder(const util_drirc_query *query, const char *folder)
{
   struct dirent **items = NULL;
   int count = scandir(folder, &items, is_conf_file, alphasort);
   for (int i = 0; i < count; i++) {
      read_file_in(query, folder, items[i]->d_name);
      free(items[i]);
   }
   free((void *)items);
}

static void
read_variable(const util_drirc_query *query, const util_drirc_option *option)
{
   char name[64] = "";
   for (size_t i = 0; option->name[i] && i + 1 < sizeof(name); i++) {
      char letter = option->name[i];
      name[i] = (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
   }
   const char *text = getenv(name);
   if (text && text[0] && !parse_value(option, text, option->value))
      warn(query, "%s: \"%s\" is not a value that this option can take", name, text);
}

void
util_drirc_load(const util_drirc_query *query)
{
   const char *folder = secure_getenv("DRIRC_CONFIGDIR");
   read_folder(query, folder ? folder : "/usr/share/drirc.d");
   if (!folder)
      util_drirc_read_file(query, "/etc/drirc");

   const char *home = secure_getenv("HOME");
   if (home)
      read_file_in(query, home, ".drirc");
   for (size_t i = 0; i < query->num_options; i++)
      read_variable(query, &query->options[i]);
}
