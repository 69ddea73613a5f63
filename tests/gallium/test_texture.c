/* Textures, and framebuffer objects. */
#include "gallium/gl_client.h"

static const char sampling_shader[] =
   "uniform sampler2D image; uniform float bias; varying vec2 place;"
   "void main() { gl_FragColor = texture2D(image, place * 0.5 + 0.5, bias); }";

static void
fill_level(GLint level, GLsizei size, uint32_t color)
{
   uint8_t pixels[SIZE * SIZE * 4];
   for (size_t i = 0; i < sizeof(pixels); i++)
      pixels[i] = (uint8_t)(color >> (24 - i % 4 * 8));
   glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static uint32_t
sample_level(GLuint program, float level)
{
   glUniform1f(glGetUniformLocation(program, "bias"), level);
   draw_everywhere();
   return pixel_at(0, 0);
}

TEST(texture, is_black_until_its_levels_agree_in_whatever_order_they_came)
{
   start_client(0);
   GLuint program = use_program(plain_vertex_shader, sampling_shader);
   fill_level(3, 1, BLUE);
   fill_level(0, 2, WHITE);
   fill_level(1, 4, GREEN);
   fill_level(2, 2, WHITE);
   EXPECT_EQ(sample_level(program, 0), BLACK);
   fill_level(0, 8, RED);
   EXPECT_EQ(sample_level(program, 0), RED);
   EXPECT_EQ(sample_level(program, 1), GREEN);
   EXPECT_EQ(sample_level(program, 3), BLUE);
}

TEST(texture, each_kind_of_pixel_is_sampled_as_it_should_be)
{
   static const struct {
      GLenum format, type;
      uint16_t data[6];
      uint32_t sampled;
   } cases[] = {
      {GL_ALPHA, GL_UNSIGNED_BYTE, {0x40}, 0x00000040},
      {GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, {0x4020}, 0x20202040},
      {GL_RGB, GL_UNSIGNED_BYTE, {0x2010, 0x30}, 0x102030ff},
      {GL_BGRA_EXT, GL_UNSIGNED_BYTE, {0x2010, 0x4030}, 0x30201040},
      {GL_RG_EXT, GL_UNSIGNED_BYTE, {0x2010}, 0x102000ff},
      {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, {0xf81f}, 0xff00ffff},
      {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, {0x1234}, 0x11223344},
      {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, {0x07c0}, 0x00ff0000},
      {GL_RGB, GL_HALF_FLOAT_OES, {0x3c00, 0, 0x3266}, 0xff0033ff},
      {GL_LUMINANCE, GL_FLOAT, {0xcccd, 0x3e4c}, 0x333333ff},
      {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, {0x3333}, 0x333333ff},
      {GL_DEPTH_STENCIL_OES, GL_UNSIGNED_INT_24_8_OES, {0x66ff, 0x6666}, 0x666666ff},
   };
   start_client(0);
   GLuint program = use_program(plain_vertex_shader, sampling_shader);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      glTexImage2D(GL_TEXTURE_2D, 0, (GLint)cases[i].format, 1, 1, 0, cases[i].format,
                   cases[i].type, cases[i].data);
      EXPECT_EQ(sample_level(program, 0), cases[i].sampled);
   }
}

TEST(texture, an_update_leaves_earlier_draws_alone)
{
   start_client(0);
   use_program(plain_vertex_shader, sampling_shader);
   fill_level(0, 1, RED);
   draw_rect(-1, -1, 0, 1, 0);
   fill_level(0, 1, GREEN);
   draw_rect(0, -1, 1, 1, 0);
   EXPECT_EQ(pixel_at(0, 0), RED);
   EXPECT_EQ(pixel_at(SIZE - 1, 0), GREEN);
}

TEST(texture, a_cube_is_not_filtered_across_its_edges)
{
   start_client(0);
   use_program(plain_vertex_shader, "uniform samplerCube sky; void main() {"
                                    " gl_FragColor = textureCube(sky, vec3(1, 0.9, 0)); }");
   for (GLenum face = 0; face < 6; face++) {
      glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB, 1, 1, 0, GL_RGB,
                   GL_UNSIGNED_BYTE, (uint8_t[]){face ? 255 : 0, 255, 0});
   }
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);
}

TEST(texture, samplers_in_structures_reach_their_own_units)
{
   start_client(0);
   GLuint program = use_program(
      plain_vertex_shader,
      "struct layer { vec4 scale; sampler2D images[2]; bool on; }; uniform layer layers[2];"
      "vec4 look(layer l) { return l.on ? l.scale * texture2D(l.images[1], vec2(0)) : vec4(0); }"
      "void main() { gl_FragColor = vec4(0);"
      " for (int i = 0; i < 2; i++) gl_FragColor += look(layers[i]); }");
   for (GLuint unit = 1; unit <= 2; unit++) {
      glActiveTexture(GL_TEXTURE0 + unit);
      glBindTexture(GL_TEXTURE_2D, unit);
      fill_level(0, 1, unit == 1 ? RED : BLUE);
   }
   glUniform1i(glGetUniformLocation(program, "layers[0].images[1]"), 1);
   glUniform1iv(glGetUniformLocation(program, "layers[1].images"), 2, (GLint[]){0, 2});
   glUniform4f(glGetUniformLocation(program, "layers[0].scale"), 1, 1, 1, 1);
   glUniform4f(glGetUniformLocation(program, "layers[1].scale"), 0.2f, 0.2f, 0.2f, 0);
   glUniform1i(glGetUniformLocation(program, "layers[0].on"), 7);
   glUniform1f(glGetUniformLocation(program, "layers[1].on"), -1);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), 0xff0033ff);
}

TEST(framebuffer, an_attached_image_follows_its_texture_into_a_new_resource)
{
   start_client(0);
   glBindTexture(GL_TEXTURE_2D, 1);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   fill_level(0, SIZE, RED);
   glBindFramebuffer(GL_FRAMEBUFFER, 1);
   glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0);
   glClearColor(0, 1, 0, 1);
   glClear(GL_COLOR_BUFFER_BIT);
   glGenerateMipmap(GL_TEXTURE_2D);
   glClearColor(0, 0, 1, 1);
   glClear(GL_COLOR_BUFFER_BIT);

   glBindFramebuffer(GL_FRAMEBUFFER, 0);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
   GLuint program = use_program(plain_vertex_shader, sampling_shader);
   EXPECT_EQ(sample_level(program, 0), BLUE);
   EXPECT_EQ(sample_level(program, 2), GREEN);
}

TEST(framebuffer, without_alpha_bits_the_destination_alpha_is_one)
{
   start_client(0);
   glBindRenderbuffer(GL_RENDERBUFFER, 1);
   glRenderbufferStorage(GL_RENDERBUFFER, GL_RGB8_OES, SIZE, SIZE);
   glBindFramebuffer(GL_FRAMEBUFFER, 1);
   EXPECT_ERROR(glClear(GL_COLOR_BUFFER_BIT), GL_INVALID_FRAMEBUFFER_OPERATION);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 1);
   glClearColor(0, 0, 0, 0);
   glClear(GL_COLOR_BUFFER_BIT);
   glEnable(GL_BLEND);
   glBlendFunc(GL_DST_ALPHA, GL_ZERO);
   glUniform4f(use_color_program(), 0, 1, 0, 0);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);
   EXPECT_ERROR(glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA, 0, 0, 1, 1, 0), GL_INVALID_OPERATION);
}

TEST(framebuffer, a_copy_keeps_the_channels_of_its_format)
{
   static const uint32_t sampled[][2] = {{GL_RGB, 0x336699ff},
                                         {GL_LUMINANCE, 0x333333ff},
                                         {GL_ALPHA, 0x000000cc},
                                         {GL_LUMINANCE_ALPHA, 0x333333cc}};
   start_client(0);
   GLuint program = use_program(plain_vertex_shader, sampling_shader);
   glClearColor(0.2f, 0.4f, 0.6f, 0.8f);
   for (size_t i = 0; i < ARRAY_SIZE(sampled); i++) {
      glClear(GL_COLOR_BUFFER_BIT);
      glCopyTexImage2D(GL_TEXTURE_2D, 0, sampled[i][0], 3, 3, 1, 1, 0);
      EXPECT_EQ(sample_level(program, 0), sampled[i][1]);
   }
}
