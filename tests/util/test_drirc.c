#include <stdlib.h>

#include "harness/test.h"
#include "harness/test_folder.h"
#include "util/drirc.h"
#include "util/text.h"

#define DEFAULT 5
#define SET(value) "<option name='tepui_level' value='" value "'/>"
#define DEVICE(attributes, body) "<driconf><device " attributes ">\n" body "</device></driconf>"
#define APP(attributes, body) DEVICE("", "<application " attributes ">" body "</application>")

typedef struct outcome {
   uint32_t level;
   const char *warnings;
} outcome;

static void
keep_warning(void *text, const char *message)
{
   util_text_printf(text, "%s\n", message);
}

/* The folder is both the system's and the user's. */
static outcome
load_folder(const char *folder)
{
   uint32_t level = DEFAULT;
   util_text warnings = util_text_create(&test_job()->arena);
   setenv("DRIRC_CONFIGDIR", folder, 1);
   setenv("HOME", folder, 1);
   util_drirc_load(&(util_drirc_query){
      .client = {"tepui", "game", "The Game", "Motor", .application_version = 3,
                 .engine_version = 20},
      .options = &(util_drirc_option){"tepui_level", 100, &level},
      .num_options = 1,
      .warn = keep_warning,
      .data = &warnings,
   });
   return (outcome){level, util_text_string(&warnings)};
}

static outcome
load_text(const char *text)
{
   const char *folder = test_folder_create();
   test_folder_write(folder, "a.conf", text);
   outcome result = load_folder(folder);
   test_folder_remove(folder);
   return result;
}

TEST(drirc, an_option_applies_when_every_condition_holds)
{
   static const struct {
      const char *text;
      uint32_t level;
   } cases[] = {
      {APP("name='all'", SET("9")), 9},
      {APP("executable='game'", SET("true")), 1},
      {APP("executable='game'", SET("false")), 0},
      {APP("executable='gam'", SET("9")), DEFAULT},
      {APP("executable_regexp='^g.m'", SET("0x10")), 16},
      {APP("executable_regexp='^(x|[]{[:alpha:]]{1,64})+(-[0-9]+)?\\b.*?$'", SET("9")), 9},
      {APP("application_name_match='Game$' application_versions='1:3'", SET("9")), 9},
      {APP("application_name_match='Game$' application_versions='4:9'", SET("9")), DEFAULT},
      {APP("sha1='0123'", SET("9")), DEFAULT},
      {APP("", "<option name='of_another_driver' value='x'/>"), DEFAULT},
      {DEVICE("driver='tepui'", "<application>" SET("9") "</application>"), 9},
      {DEVICE("driver='radv'", "<application>" SET("9") "</application>"), DEFAULT},
      {DEVICE("", "<engine engine_name_match='Mot' engine_versions='20'>" SET("9") "</engine>"), 9},
      {DEVICE("", "<engine engine_name_match='Other'>" SET("9") "</engine>"), DEFAULT},
      {DEVICE("", "<application executable='x'/><application>" SET("9") "</application>"), 9},
      {DEVICE("", "<application/><application executable='x'>" SET("9") "</application>"), DEFAULT},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      outcome result = load_text(cases[i].text);
      if (result.level != cases[i].level || result.warnings[0])
         FAIL("%s gave %u %s", cases[i].text, result.level, result.warnings);
   }
}

TEST(drirc, text_as_editors_save_it)
{
   static const char *const texts[] = {
      "\xef\xbb\xbf<?xml version='1.0' encoding='UTF-8'?>\r\n" APP("", "\r\n\r\n\t" SET("9")),
      "<?xml version='1.0' encoding='ISO-8859-1'?>\r" APP("name='caf\xe9'", SET("9")),
      "\n\n<!-- caf\xc3\xa9 -->" APP("", SET("9")) " \n\n",
   };
   for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
      outcome result = load_text(texts[i]);
      if (result.level != 9 || result.warnings[0])
         FAIL("%s gave %u %s", texts[i], result.level, result.warnings);
   }
}

TEST(drirc, a_mistake_is_named_with_its_place_and_sets_nothing)
{
   static const char *const cases[][2] = {
      {APP("", SET("101")), "a.conf:2: \"101\" is not a value"},
      {APP("", SET("-1")), "a.conf:2: \"-1\" is not a value"},
      {APP("", SET("9x")), "a.conf:2: \"9x\" is not a value"},
      {APP("executable_regexp='('", SET("9")), "a.conf:2: \"(\" is not a regular expression"},
      {APP("executable_regexp='g{999}{999}{999}'", SET("9")), "}\" is too complex"},
      {APP("executable_regexp='g++++++++++++++++++++++++++++'", SET("9")), "+\" is too complex"},
      {APP("executable_regexp='(g?|a?){40}*'", SET("9")), "*\" is too complex"},
      {APP("executable_regexp='(|)(\\1\\1)*'", SET("9")), "*\" is too complex"},
      {APP("application_versions='1-5'", SET("9")), "a.conf:2: \"1-5\" is not a range"},
      {APP("", SET("9") "\n<open>"), "a.conf:3: mismatched tag"},
      {APP("", "<option name='tepui_levle' value='9'/>"), "a.conf:2: \"tepui_levle\" is not the"},
      {DEVICE("", SET("9")), "a.conf:2: \"option\" is out of place"},
      {"<device><application>" SET("9") "</application></device>", "\"device\" is out of place"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      outcome result = load_text(cases[i][0]);
      EXPECT_CONTAINS(result.warnings, cases[i][1]);
      EXPECT_EQ(result.level, DEFAULT);
   }
}

TEST(drirc, later_files_win_then_the_users_then_the_environment)
{
   const char *folder = test_folder_create();
   test_folder_write(folder, "20-b.conf", APP("", SET("2")));
   test_folder_write(folder, "10-a.conf", APP("", SET("1")));
   test_folder_write(folder, "30-c.conf.old", APP("", SET("9")));
   EXPECT_EQ(load_folder(folder).level, 2);
   test_folder_write(folder, ".drirc", APP("", SET("3")));
   EXPECT_EQ(load_folder(folder).level, 3);
   setenv("TEPUI_LEVEL", "4", 1);
   EXPECT_EQ(load_folder(folder).level, 4);
   setenv("TEPUI_LEVEL", "high", 1);
   EXPECT_CONTAINS(load_folder(folder).warnings, "TEPUI_LEVEL: \"high\" is not a value");
   unsetenv("TEPUI_LEVEL");
   test_folder_remove(folder);
}
