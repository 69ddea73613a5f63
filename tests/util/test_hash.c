#include "harness/test.h"
#include "util/hash.h"

TEST(hash, matches_pythons_blake2b_in_pieces_of_any_size)
{
   /* hashlib.blake2b(bytes(i % 251 for i in range(size)), digest_size=32) */
   static const struct {
      size_t size;
      const char *hash;
   } cases[] = {
      {0, "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8"},
      {3, "3d8c3d594928271f44aad7a04b177154806867bcf918e1549c0bc16f9da2b09b"},
      {128, "c3582f71ebb2be66fa5dd750f80baae97554f3b015663c8be377cfcb2488c1d1"},
      {129, "f7f3c46ba2564ff4c4c162da1f5b605f9f1c4aa6a20652a9f9a337c1a2f5b9c9"},
      {1000, "b372d0608f720c8c3dd41e9c8eecb10143b41abe520b616607e754bf79c08331"},
   };
   uint8_t data[1000];
   for (size_t i = 0; i < sizeof(data); i++)
      data[i] = i % 251;

   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      for (size_t piece = 1; piece <= 1024; piece *= 2) {
         util_hasher hasher;
         util_hasher_init(&hasher);
         for (size_t at = 0; at < cases[i].size; at += piece)
            util_hasher_add(&hasher, data + at, MIN2(piece, cases[i].size - at));
         util_hash hash = util_hasher_finish(&hasher);
         char text[UTIL_HASH_TEXT_SIZE];
         util_hash_format(&hash, text);
         EXPECT_STRING(text, cases[i].hash);
      }
   }
}

TEST(hash, this_program_has_a_build_id)
{
   util_hash build, empty = util_hash_data("", 0);
   EXPECT(util_hash_build_id(&build));
   EXPECT(!util_hash_equal(&build, &empty));
}
