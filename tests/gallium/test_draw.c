/* OpenGL's conventions, its vertex arrays, and writes to buffers that draws still use. */
#include "gallium/gl_client.h"

static const float left_half[] = {-1, -1, 0, -1, -1, 1, 0, 1};
static const float right_half[] = {0, -1, 1, -1, 0, 1, 1, 1};

TEST(draw, the_origin_is_at_the_bottom_and_counter_clockwise_is_the_front)
{
   start_client(0);
   use_program(plain_vertex_shader,
               "void main() { gl_FragColor = vec4(gl_FragCoord.y < 1.0, gl_FrontFacing, 0, 1); }");
   draw_rect(-1, -1, 0, 0, 0);
   draw_rect(1, -1, 0, 0, 0);
   EXPECT_EQ(pixel_at(0, 0), RED | GREEN);
   EXPECT_EQ(pixel_at(0, 1), GREEN);
   EXPECT_EQ(pixel_at(SIZE - 1, 0), RED);
   EXPECT_EQ(pixel_at(0, SIZE - 1), BLACK);
}

TEST(draw, depth_is_clipped_at_minus_one_and_follows_the_depth_range)
{
   start_client(0);
   use_program(plain_vertex_shader,
               "void main() { gl_FragColor = vec4(gl_FragCoord.z, gl_DepthRange.diff, 0, 1); }");
   glDepthRangef(0, 0.8f);
   draw_rect(-1, -1, 0, 1, -0.5f);
   draw_rect(0, -1, 1, 1, -1.5f);
   EXPECT_EQ(pixel_at(0, 0), 0x33cc00ff);
   EXPECT_EQ(pixel_at(SIZE - 1, 0), BLACK);
}

TEST(draw, the_polygon_offset_moves_neither_points_nor_lines)
{
   start_client(0);
   glUniform4f(use_color_program(), 0, 1, 0, 1);
   glEnable(GL_DEPTH_TEST);
   glClearDepthf(0.5f);
   glClear(GL_DEPTH_BUFFER_BIT);
   glEnable(GL_POLYGON_OFFSET_FILL);
   glPolygonOffset(0, 1e6f);
   draw_rect(-1, -1, 1, 1, -0.01f);
   EXPECT_EQ(pixel_at(0, 0), BLACK);

   const GLfloat row = -1 + 1.0f / SIZE;
   const GLfloat places[][3] = {{-1, row, -0.01f}, {1, row, -0.01f}, {row, -row, -0.01f}};
   glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, places);
   glDrawArrays(GL_LINES, 0, 2);
   EXPECT_EQ(pixel_at(SIZE / 2, 0), GREEN);

   use_program(
      "attribute vec4 position; void main() { gl_Position = position; gl_PointSize = 1.0; }",
      "void main() { gl_FragColor = vec4(1); }");
   glDrawArrays(GL_POINTS, 2, 1);
   EXPECT_EQ(pixel_at(0, SIZE - 1), WHITE);
}

TEST(draw, point_coordinates_start_at_the_top)
{
   start_client(0);
   use_program("void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4.0; }",
               "void main() { gl_FragColor = vec4(step(0.5, gl_PointCoord), 1, 1); }");
   glDrawArrays(GL_POINTS, 0, 1);
   EXPECT_EQ(pixel_at(2, 5), BLUE);
   EXPECT_EQ(pixel_at(5, 2), WHITE);
}

TEST(draw, a_point_is_no_larger_than_the_advertised_limit)
{
   start_client(0);
   GLfloat range[2];
   glGetFloatv(GL_ALIASED_POINT_SIZE_RANGE, range);
   use_program("void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1e4; }",
               "void main() { gl_FragColor = vec4(1); }");
   glViewport(-(GLint)range[1], 0, (GLint)range[1] + 6, 5); /* the point ends at x = 3 */
   glDrawArrays(GL_POINTS, 0, 1);
   EXPECT_EQ(pixel_at(2, 2), WHITE);
   EXPECT_EQ(pixel_at(3, 2), BLACK);
}

TEST(draw, fixed_unaligned_and_constant_attributes_with_byte_indices)
{
   start_client(0);
   GLuint program = use_program("attribute vec4 position, tint; varying vec4 color;"
                                "void main() { gl_Position = position; color = tint; }",
                                "varying vec4 color; void main() { gl_FragColor = color; }");
   const GLfixed one = 1 << 16;
   const GLfixed corners[] = {0, 0, 0, 0, -one, -one, 0, -one, -one, one, 0, one};
   glBindBuffer(GL_ARRAY_BUFFER, 1);
   glBufferData(GL_ARRAY_BUFFER, sizeof(corners) + 1, NULL, GL_STATIC_DRAW);
   glBufferSubData(GL_ARRAY_BUFFER, 1, sizeof(corners), corners);
   glVertexAttribPointer(0, 2, GL_FIXED, GL_FALSE, 0, (void *)1);
   glEnableVertexAttribArray(0);
   glVertexAttrib3f((GLuint)glGetAttribLocation(program, "tint"), 0, 1, 0);
   glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_BYTE, (GLubyte[]){2, 3, 4, 5});
   EXPECT_EQ(pixel_at(0, 0), GREEN);
   EXPECT_EQ(pixel_at(SIZE - 1, 0), BLACK);
}

TEST(draw, a_line_loop_is_closed)
{
   start_client(0);
   glUniform4f(use_color_program(), 1, 0, 0, 1);
   const float edge = 1 - 1.0f / SIZE;
   const float corners[] = {9, 9, -edge, -edge, edge, -edge, edge, edge, -edge, edge};
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
   glEnableVertexAttribArray(0);
   glDrawArrays(GL_LINE_LOOP, 1, 4);
   EXPECT_EQ(pixel_at(0, SIZE / 2), RED);
   EXPECT_EQ(pixel_at(SIZE / 2, SIZE / 2), BLACK);
}

TEST(draw, instances_step_by_their_divisors)
{
   start_client(0);
   GLuint program =
      use_program("attribute vec4 position, tint; attribute float shift;"
                  "varying vec4 color; void main() { color = tint;"
                  " gl_Position = position * vec4(0.5, 1, 1, 1) + vec4(shift, 0, 0, 0); }",
                  "varying vec4 color; void main() { gl_FragColor = color; }");
   const float shifts[] = {-1, -0.5f, 0, 0.5f};
   const GLubyte tints[] = {255, 0, 0, 0, 0, 255};
   const GLuint shift = (GLuint)glGetAttribLocation(program, "shift");
   const GLuint tint = (GLuint)glGetAttribLocation(program, "tint");
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, right_half);
   glVertexAttribPointer(shift, 1, GL_FLOAT, GL_FALSE, 0, shifts);
   glVertexAttribPointer(tint, 3, GL_UNSIGNED_BYTE, GL_TRUE, 0, tints);
   for (GLuint i = 0; i < 3; i++)
      glEnableVertexAttribArray(i);
   GET(PFNGLVERTEXATTRIBDIVISOREXTPROC, glVertexAttribDivisorEXT)(shift, 1);
   GET(PFNGLVERTEXATTRIBDIVISOREXTPROC, glVertexAttribDivisorEXT)(tint, 2);
   GET(PFNGLDRAWARRAYSINSTANCEDEXTPROC, glDrawArraysInstancedEXT)(GL_TRIANGLE_STRIP, 0, 4, 4);
   for (int i = 0; i < 4; i++)
      EXPECT_EQ(pixel_at(2 * i, 0), i < 2 ? RED : BLUE);
}

TEST(draw, a_vertex_array_object_keeps_its_deleted_buffer)
{
   start_client(0);
   glUniform4f(use_color_program(), 0, 1, 0, 1);
   GLuint array, buffer = 1;
   GET(PFNGLGENVERTEXARRAYSOESPROC, glGenVertexArraysOES)(1, &array);
   GET(PFNGLBINDVERTEXARRAYOESPROC, glBindVertexArrayOES)(array);
   glBindBuffer(GL_ARRAY_BUFFER, buffer);
   glBufferData(GL_ARRAY_BUFFER, sizeof(left_half), left_half, GL_STATIC_DRAW);
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
   glEnableVertexAttribArray(0);
   GET(PFNGLBINDVERTEXARRAYOESPROC, glBindVertexArrayOES)(0);
   glDeleteBuffers(1, &buffer);
   GET(PFNGLBINDVERTEXARRAYOESPROC, glBindVertexArrayOES)(array);
   glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
   EXPECT_EQ(pixel_at(0, 0), GREEN);
}

/* The left half is drawn from the buffer, `rewrite` changes it, and the right half is drawn. */
static void
expect_both_draws(GLsizeiptr size, void (*rewrite)(GLsizeiptr size))
{
   start_client(0);
   GLint color = use_color_program();
   glBindBuffer(GL_ARRAY_BUFFER, 1);
   glBufferData(GL_ARRAY_BUFFER, size, NULL, GL_DYNAMIC_DRAW);
   glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(left_half), left_half);
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
   glEnableVertexAttribArray(0);
   glUniform4f(color, 1, 0, 0, 1);
   glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
   rewrite(size);
   glUniform4f(color, 0, 1, 0, 1);
   glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
   EXPECT_EQ(pixel_at(0, 0), RED);
   EXPECT_EQ(pixel_at(SIZE - 1, SIZE - 1), GREEN);
   EXPECT_EQ(pixel_at(SIZE - 1, 0), GREEN);
}

/* The last y is the same in both halves, and must be kept. */
static void
rewrite_in_place(GLsizeiptr size)
{
   glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(right_half) - sizeof(float), right_half);
}

static void
rewrite_after_orphaning(GLsizeiptr size)
{
   glBufferData(GL_ARRAY_BUFFER, size, NULL, GL_DYNAMIC_DRAW);
   glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(right_half), right_half);
}

static void
rewrite_through_mappings(GLsizeiptr size)
{
   for (int i = 0; i < 2; i++) {
      float *mapped = GET(PFNGLMAPBUFFERRANGEEXTPROC, glMapBufferRangeEXT)(
         GL_ARRAY_BUFFER, 0, sizeof(left_half), GL_MAP_READ_BIT_EXT | GL_MAP_WRITE_BIT_EXT);
      EXPECT(mapped);
      for (int corner = 0; corner < 4; corner++)
         mapped[2 * corner] += 0.5f;
      EXPECT(GET(PFNGLUNMAPBUFFEROESPROC, glUnmapBufferOES)(GL_ARRAY_BUFFER));
   }
}

TEST(buffer, a_write_leaves_earlier_draws_alone)
{
   static const GLsizeiptr renamed_and_staged[] = {64, 1 << 20};
   for (size_t i = 0; i < ARRAY_SIZE(renamed_and_staged); i++) {
      expect_both_draws(renamed_and_staged[i], rewrite_in_place);
      expect_both_draws(renamed_and_staged[i], rewrite_after_orphaning);
      expect_both_draws(renamed_and_staged[i], rewrite_through_mappings);
   }
}

TEST(clear, obeys_the_masks_and_the_scissor)
{
   start_client(0);
   glClearColor(1, 1, 1, 0);
   glClearStencil(0xff);
   glColorMask(GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
   glStencilMask(0x0f);
   glEnable(GL_SCISSOR_TEST);
   glScissor(-4, 0, 6, 2);
   glClear(GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
   glDisable(GL_SCISSOR_TEST);

   glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
   glEnable(GL_STENCIL_TEST);
   glStencilFunc(GL_EQUAL, 0x0f, 0xff);
   glUniform4f(use_color_program(), 1, 1, 1, 1);
   draw_everywhere();
   EXPECT_EQ(pixel_at(1, 1), RED | GREEN);
   EXPECT_EQ(pixel_at(2, 1), BLACK);
}

TEST(draw, samples_are_resolved_for_reading)
{
   start_client(4);
   glUniform4f(use_color_program(), 0.8f, 0, 0, 1);
   draw_rect(-1, -1, -1 + 1.0f / SIZE, 1, 0);
   EXPECT_EQ(pixel_at(0, 0), 0x660000ff);
}
