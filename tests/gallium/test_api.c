/* Programs, errors, debug output and shared contexts. */
#include <stdio.h>

#include "gallium/gl_client.h"

static const char *
link_log(const char *vertex, const char *fragment)
{
   static char log[512];
   GLuint program = build_program(vertex, fragment);
   GLint linked;
   glGetProgramiv(program, GL_LINK_STATUS, &linked);
   EXPECT(!linked);
   glGetProgramInfoLog(program, sizeof(log), NULL, log);
   return log;
}

/* The log if it fails, and otherwise "compiled". */
static const char *
compile_log(const char *source)
{
   static char log[512];
   GLuint shader = glCreateShader(GL_VERTEX_SHADER);
   GLint compiled;
   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
   glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
   glGetShaderInfoLog(shader, sizeof(log), NULL, log);
   return compiled ? "compiled" : log;
}

TEST(program, logs_name_the_place_and_the_cause)
{
   start_client(0);
   EXPECT_CONTAINS(compile_log("void main() {\n  gl_Position = nowhere;\n}"), "0:2: 'nowhere'");
   EXPECT_CONTAINS(compile_log("#version 300 es\nvoid main() {}"), "only version 100");
   EXPECT_CONTAINS(
      link_log(plain_vertex_shader, "varying vec4 other; void main() { gl_FragColor = other; }"),
      "reads the varying 'other'");
   EXPECT_CONTAINS(link_log(plain_vertex_shader, "varying vec3 place; void main() {}"),
                   "'place' has different types");
   EXPECT_CONTAINS(link_log("void f(); void main() { f(); }", "void main() {}"), "function");
   EXPECT_CONTAINS(
      link_log("uniform vec4 many[1025]; void main() { gl_Position = many[1]; }", "void main() {}"),
      "do not fit in 1024 vectors");
}

TEST(program, shaders_see_only_the_extensions_that_are_listed)
{
   start_client(0);
   EXPECT_STRING(
      compile_log("#if defined(GL_OES_texture_3D) || !defined(__VERSION__) || "
                  "!defined(GL_OES_standard_derivatives)\n#error\n#endif\nvoid main() {}"),
      "compiled");
   EXPECT_CONTAINS(compile_log("#extension GL_OES_texture_3D : require\nvoid main() {}"),
                   "not supported: GL_OES_texture_3D\n");
   GLuint program = use_program(plain_vertex_shader,
                                "uniform vec4 GL_A_b; void main() { gl_FragColor = GL_A_b; }");
   EXPECT_EQ(glGetUniformLocation(program, "GL_A_b"), 0);
}

TEST(language, commas_and_matrix_products_of_constants_are_constants)
{
   start_client(0);
   use_program(plain_vertex_shader,
               "const mat2 m = matrixCompMult(mat2(1, 2, 3, 4), mat2(0.2, 0.2, 0.2, 0.25));\n"
               "const float one = 3.0 + (1.0, -2.0);\n"
               "void main() {\n"
               "   vec4 colors[(1, 2)];\n"
               "   colors[1] = vec4(m[0], m[1]) * one;\n"
               "   gl_FragColor = colors[1];\n"
               "}");
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), 0x336699ffu);
   EXPECT_CONTAINS(compile_log("uniform float u; const float f = (u, 2.0); void main() {}"),
                   "ERROR");
   EXPECT_CONTAINS(compile_log("uniform mat2 u; const mat2 m = matrixCompMult(mat2(1), u);"),
                   "ERROR");
}

TEST(language, an_array_size_may_follow_the_type_but_not_of_a_result)
{
   start_client(0);
   EXPECT_STRING(compile_log("void main() { float[2] x; x[1] = 0.0; }"), "compiled");
   EXPECT_CONTAINS(compile_log("void main() { float[2] x; x[2] = 0.0; }"), "out of range");
   EXPECT_CONTAINS(compile_log("float[2] f(); void main() {}"), "return type");
   EXPECT_CONTAINS(compile_log("void main() { float[2](1.0, 2.0); }"), "constructor");
}

TEST(language, declarations_agree_on_the_precision_of_the_result)
{
   start_client(0);
   EXPECT_STRING(compile_log("float f(); highp float f() { return 1.0; }"), "compiled");
   EXPECT_CONTAINS(compile_log("lowp float f();\nfloat f() { return 1.0; }"),
                   "0:2: 'f' : the result had another precision");
}

TEST(language, defined_may_come_from_a_macro)
{
   start_client(0);
   const char *test = "#define HAS_B defined(B)\n#if HAS_B\n#error 100%d\n#endif\nvoid main() {}";
   char with_b[128];
   snprintf(with_b, sizeof(with_b), "#define B\n%s", test);
   EXPECT_STRING(compile_log(test), "compiled");
   EXPECT_CONTAINS(compile_log(with_b), "0:4: '#error' : 100 % d");
}

TEST(program, uniforms_past_the_push_constants_are_indexed_and_reflected)
{
   start_client(0);
   GLuint program = use_program(plain_vertex_shader,
                                "uniform vec3 table[300]; uniform int at; uniform float unused;"
                                "void main() { gl_FragColor = vec4(table[at], 1); }");
   char name[16];
   GLint size;
   GLenum type;
   glGetActiveUniform(program, 1, sizeof(name), NULL, &size, &type, name);
   EXPECT_STRING(name, "table[0]");
   EXPECT(size == 300 && type == GL_FLOAT_VEC3);
   EXPECT_EQ(glGetUniformLocation(program, "unused"), -1);
   EXPECT_EQ(glGetUniformLocation(program, "table[300]"), -1);

   glUniform3fv(glGetUniformLocation(program, "table[298]"), 3,
                (float[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
   glUniform1i(glGetUniformLocation(program, "at"), 299);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);
   EXPECT_ERROR(glUniform1f(glGetUniformLocation(program, "at"), 1), GL_INVALID_OPERATION);
}

TEST(program, invariance_must_agree_unless_the_pragma_gives_it)
{
   start_client(0);
   const char *reader = "invariant varying float v; void main() { gl_FragColor = vec4(v); }";
   EXPECT_CONTAINS(link_log("varying float v; void main() { v = 1.0; }", reader),
                   "'v' is invariant");
   use_program("#pragma STDGL invariant(all)\nvarying float v; void main() { v = 1.0; }", reader);
}

TEST(program, varyings_share_vectors)
{
   start_client(0);
   use_program("attribute vec4 position; varying vec3 wide[16]; varying float thin[16];"
               "void main() { gl_Position = position; for (int i = 0; i < 16; i++) {"
               " wide[i] = vec3(i) * position.w; thin[i] = float(i * 2) * position.w; } }",
               "varying vec3 wide[16]; varying float thin[16]; void main() { vec2 sum = vec2(0);"
               " for (int i = 0; i < 16; i++) sum += vec2(wide[i].z, thin[i]);"
               " gl_FragColor = vec4(sum / 255.0, 0, 1); }");
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), 0x78f000ff);
}

TEST(program, in_use_it_outlives_deletion_and_a_failed_link)
{
   start_client(0);
   glUniform4f(use_color_program(), 0, 1, 0, 1);
   GLint program;
   GLuint shader;
   glGetIntegerv(GL_CURRENT_PROGRAM, &program);
   glGetAttachedShaders((GLuint)program, 1, NULL, &shader);
   glDetachShader((GLuint)program, shader);
   glLinkProgram((GLuint)program);
   glDeleteProgram((GLuint)program);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);
   EXPECT(glIsProgram((GLuint)program) && !glIsShader(shader));
   glUseProgram(0);
   EXPECT(!glIsProgram((GLuint)program));
}

static void GL_APIENTRY
keep_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
             const GLchar *message, const void *kept)
{
   snprintf((char *)kept, 128, "%s", message);
}

TEST(debug, errors_reach_the_callback_unless_a_group_hides_them)
{
   start_client(0);
   static char kept[128];
   glEnable(GL_DEBUG_OUTPUT_KHR);
   GET(PFNGLDEBUGMESSAGECALLBACKKHRPROC, glDebugMessageCallbackKHR)(keep_message, kept);
   GET(PFNGLPUSHDEBUGGROUPKHRPROC, glPushDebugGroupKHR)
   (GL_DEBUG_SOURCE_APPLICATION_KHR, 1, -1, "hush");
   GET(PFNGLDEBUGMESSAGECONTROLKHRPROC, glDebugMessageControlKHR)
   (GL_DONT_CARE, GL_DEBUG_TYPE_ERROR_KHR, GL_DONT_CARE, 0, NULL, GL_FALSE);
   EXPECT_ERROR(glLineWidth(0), GL_INVALID_VALUE);
   EXPECT_STRING(kept, "hush");
   GET(PFNGLPOPDEBUGGROUPKHRPROC, glPopDebugGroupKHR)();
   EXPECT_ERROR(glEnable(GL_RED_BITS), GL_INVALID_ENUM);
   EXPECT_STRING(kept, "glEnable: 0x0d52 is not a capability");
}

TEST(errors, missing_data_and_huge_sizes_are_refused)
{
   start_client(0);
   use_color_program();
   glEnableVertexAttribArray(0);
   EXPECT_ERROR(glDrawArrays(GL_TRIANGLES, 0, 3), GL_INVALID_OPERATION);
   EXPECT_ERROR(glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, NULL), GL_INVALID_OPERATION);
   glBindBuffer(GL_ARRAY_BUFFER, 1);
   EXPECT_ERROR(glBufferData(GL_ARRAY_BUFFER, PTRDIFF_MAX, NULL, GL_STATIC_DRAW), GL_OUT_OF_MEMORY);
   EXPECT_ERROR(glBufferSubData(GL_ARRAY_BUFFER, 1, PTRDIFF_MAX, ""), GL_INVALID_VALUE);
   glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, (void *)16);
   glDeleteBuffers(1, (GLuint[]){1});
   EXPECT_ERROR(glDrawArrays(GL_TRIANGLES, 0, 3), GL_INVALID_OPERATION);
   EXPECT_ERROR(glTexImage2D(GL_TEXTURE_2D, 1, GL_RGB, INT32_MAX, 1, 0, GL_RGB, GL_FLOAT, NULL),
                GL_INVALID_VALUE);
}

TEST(errors, vertices_beyond_their_buffer_do_not_lose_the_device)
{
   start_client(0);
   glUniform4f(use_color_program(), 0, 1, 0, 1);
   glBindBuffer(GL_ARRAY_BUFFER, 1);
   glBufferData(GL_ARRAY_BUFFER, 16, (float[4]){0}, GL_STATIC_DRAW);
   glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
   glEnableVertexAttribArray(0);
   glDrawArrays(GL_TRIANGLES, 1 << 26, 3);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);
}

TEST(errors, an_index_beyond_a_uniform_array_does_not_lose_the_device)
{
   start_client(0);
   GLuint program = use_program(plain_vertex_shader,
                                "uniform vec4 few[2], many[99]; uniform int at; void main() {"
                                " gl_FragColor = vec4(few[at].x + many[at].x > 1.0, 1, 0, 1); }");
   glUniform1i(glGetUniformLocation(program, "at"), 1 << 26);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);
}

static void *
make_green_texture(void *data)
{
   const gl_client *client = data;
   eglMakeCurrent(client->display, EGL_NO_SURFACE, EGL_NO_SURFACE, client->context);
   glBindTexture(GL_TEXTURE_2D, 1);
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE,
                (uint8_t[]){0, 255, 0});
   eglReleaseThread();
   return NULL;
}

TEST(sharing, another_thread_fills_a_texture_that_outlives_its_context)
{
   gl_client loader = *start_client(0);
   loader.context = create_context(&loader, loader.context);
   pthread_t thread;
   EXPECT_EQ(pthread_create(&thread, NULL, make_green_texture, &loader), 0);
   use_program(plain_vertex_shader, "uniform sampler2D image;"
                                    "void main() { gl_FragColor = texture2D(image, vec2(0)); }");
   pthread_join(thread, NULL);
   EXPECT(eglDestroyContext(loader.display, loader.context));

   glBindTexture(GL_TEXTURE_2D, 1);
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN);

   EGLContext stranger = create_context(&loader, EGL_NO_CONTEXT);
   EXPECT(eglMakeCurrent(loader.display, loader.surface, loader.surface, stranger));
   EXPECT(!glIsTexture(1));
}
