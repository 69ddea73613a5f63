#include "gallium/frontends/gles/gles_debug.h"

#include <stdlib.h>

#include "util/debug.h"

typedef struct message {
   GLenum source, type, severity;
   GLuint id;
   char *text;
} message;

/* One call of glDebugMessageControl. Of those that match a message, the latest decides. */
typedef struct rule {
   GLenum source, type, severity; /* each may be GL_DONT_CARE */
   GLuint id;
   bool has_id, enabled;
} rule;

typedef struct group {
   message opening;
   uint32_t first_rule;
} group;

struct gles_debug {
   GLDEBUGPROCKHR callback;
   const void *callback_data;
   message log[GLES_MAX_DEBUG_LOGGED_MESSAGES];
   uint32_t num_logged;
   group groups[GLES_MAX_DEBUG_GROUPS]; /* the first is the default one */
   uint32_t num_groups;
   rule *rules;
   uint32_t num_rules;
};

gles_debug *
gles_debug_create(void)
{
   gles_debug *debug = calloc(1, sizeof(*debug));
   if (debug)
      debug->num_groups = 1;
   return debug;
}

void
gles_debug_destroy(gles_debug *debug)
{
   if (!debug)
      return;
   for (uint32_t i = 0; i < debug->num_logged; i++)
      free(debug->log[i].text);
   for (uint32_t i = 0; i < debug->num_groups; i++)
      free(debug->groups[i].opening.text);
   free(debug->rules);
   free(debug);
}

static bool
covers(const rule *wide, const rule *narrow)
{
   return (wide->source == GL_DONT_CARE || wide->source == narrow->source) &&
          (wide->type == GL_DONT_CARE || wide->type == narrow->type) &&
          (wide->severity == GL_DONT_CARE || wide->severity == narrow->severity) &&
          (!wide->has_id || (narrow->has_id && wide->id == narrow->id));
}

static bool
is_wanted(const gles_debug *debug, const message *m)
{
   rule exact = {m->source, m->type, m->severity, m->id, .has_id = true};
   for (uint32_t i = debug->num_rules; i-- > 0;) {
      if (covers(&debug->rules[i], &exact))
         return debug->rules[i].enabled;
   }
   return m->severity != GL_DEBUG_SEVERITY_LOW_KHR;
}

static void
send(gles_context *gl, const message *m)
{
   if (!gl->state.debug_output || !is_wanted(gl->debug, m))
      return;

   gles_debug *debug = gl->debug;
   if (debug->callback) {
      debug->callback(m->source, m->type, m->id, m->severity, (GLsizei)strlen(m->text), m->text,
                      debug->callback_data);
   } else if (debug->num_logged < GLES_MAX_DEBUG_LOGGED_MESSAGES) {
      message *logged = &debug->log[debug->num_logged];
      *logged = *m;
      logged->text = strdup(m->text);
      debug->num_logged += logged->text != NULL;
   }
}

void
gles_debug_report(gles_context *gl, GLenum source, GLuint id, const char *text)
{
   char cut[GLES_MAX_DEBUG_MESSAGE_LENGTH];
   gles_copy_string(text, sizeof(cut), NULL, cut);
   util_debug_log(cut);
   send(gl, &(message){source, GL_DEBUG_TYPE_ERROR_KHR, GL_DEBUG_SEVERITY_HIGH_KHR, id, cut});
}

bool
gles_debug_get(const gles_debug *debug, GLenum name, GLint *value)
{
   switch (name) {
   case GL_DEBUG_LOGGED_MESSAGES_KHR: *value = (GLint)debug->num_logged; return true;
   case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH_KHR:
      *value = debug->num_logged ? (GLint)strlen(debug->log[0].text) + 1 : 0;
      return true;
   case GL_DEBUG_GROUP_STACK_DEPTH_KHR: *value = (GLint)debug->num_groups; return true;
   case GL_MAX_DEBUG_MESSAGE_LENGTH_KHR: *value = GLES_MAX_DEBUG_MESSAGE_LENGTH; return true;
   case GL_MAX_DEBUG_LOGGED_MESSAGES_KHR: *value = GLES_MAX_DEBUG_LOGGED_MESSAGES; return true;
   case GL_MAX_DEBUG_GROUP_STACK_DEPTH_KHR: *value = GLES_MAX_DEBUG_GROUPS; return true;
   case GL_MAX_LABEL_LENGTH_KHR: *value = GLES_MAX_LABEL_LENGTH; return true;
   default: return false;
   }
}

static bool
is_source(GLenum source)
{
   return source >= GL_DEBUG_SOURCE_API_KHR && source <= GL_DEBUG_SOURCE_OTHER_KHR;
}

static bool
is_type(GLenum type)
{
   return (type >= GL_DEBUG_TYPE_ERROR_KHR && type <= GL_DEBUG_TYPE_OTHER_KHR) ||
          (type >= GL_DEBUG_TYPE_MARKER_KHR && type <= GL_DEBUG_TYPE_POP_GROUP_KHR);
}

static bool
is_severity(GLenum severity)
{
   return (severity >= GL_DEBUG_SEVERITY_HIGH_KHR && severity <= GL_DEBUG_SEVERITY_LOW_KHR) ||
          severity == GL_DEBUG_SEVERITY_NOTIFICATION_KHR;
}

static bool
check_control(gles_context *gl, const rule *r, GLsizei count)
{
   if (r->source != GL_DONT_CARE && !is_source(r->source))
      return gles_bad_enum(gl, "a source of messages", r->source);
   if (r->type != GL_DONT_CARE && !is_type(r->type))
      return gles_bad_enum(gl, "a type of message", r->type);
   if (r->severity != GL_DONT_CARE && !is_severity(r->severity))
      return gles_bad_enum(gl, "a severity", r->severity);
   if (count > 0 &&
       (r->source == GL_DONT_CARE || r->type == GL_DONT_CARE || r->severity != GL_DONT_CARE))
      return gles_error(gl, GL_INVALID_OPERATION, "ids need a source, a type and no severity");
   return gles_check_not_negative(gl, "the count", count);
}

/* Rules of the group that the new one overrides go, so that switching to and fro takes no room. */
static void
add_rule(gles_debug *debug, const rule *added)
{
   uint32_t kept = debug->groups[debug->num_groups - 1].first_rule;
   for (uint32_t i = kept; i < debug->num_rules; i++) {
      if (!covers(added, &debug->rules[i]))
         debug->rules[kept++] = debug->rules[i];
   }
   debug->rules[kept] = *added;
   debug->num_rules = kept + 1;
}

void
gles_DebugMessageControl(gles_context *gl, GLenum source, GLenum type, GLenum severity,
                         GLsizei count, const GLuint *ids, GLboolean enabled)
{
   gles_debug *debug = gl->debug;
   rule r = {source, type, severity, .has_id = count > 0, .enabled = enabled};
   if (!check_control(gl, &r, count))
      return;
   rule *rules = reallocarray(debug->rules, debug->num_rules + (size_t)count + 1, sizeof(rule));
   if (!rules) {
      gles_error(gl, GL_OUT_OF_MEMORY, "out of memory");
      return;
   }
   debug->rules = rules;
   for (GLsizei i = 0; i < MAX2(count, 1); i++) {
      r.id = count ? ids[i] : 0;
      add_rule(debug, &r);
   }
}

/* A negative length stands for a terminated string. */
static char *
copy_text(gles_context *gl, const GLchar *text, GLsizei length, size_t limit)
{
   size_t size = length < 0 ? strlen(text) : (size_t)length;
   if (size >= limit) {
      gles_error(gl, GL_INVALID_VALUE, "the text is not shorter than %zu characters", limit);
      return NULL;
   }
   char *copy = gles_calloc(gl, size + 1, 1);
   return copy && size ? memcpy(copy, text, size) : copy;
}

static bool
take_message(gles_context *gl, message *m, const GLchar *text, GLsizei length)
{
   if (m->source != GL_DEBUG_SOURCE_APPLICATION_KHR && m->source != GL_DEBUG_SOURCE_THIRD_PARTY_KHR)
      return gles_bad_enum(gl, "a source of an application's messages", m->source);
   if (!is_type(m->type))
      return gles_bad_enum(gl, "a type of message", m->type);
   if (!is_severity(m->severity))
      return gles_bad_enum(gl, "a severity", m->severity);
   m->text = copy_text(gl, text, length, GLES_MAX_DEBUG_MESSAGE_LENGTH);
   return m->text;
}

void
gles_DebugMessageInsert(gles_context *gl, GLenum source, GLenum type, GLuint id, GLenum severity,
                        GLsizei length, const GLchar *buf)
{
   message m = {source, type, severity, id};
   if (take_message(gl, &m, buf, length))
      send(gl, &m);
   free(m.text);
}

void
gles_DebugMessageCallback(gles_context *gl, GLDEBUGPROCKHR callback, const void *userParam)
{
   gl->debug->callback = callback;
   gl->debug->callback_data = userParam;
}

void
gles_GetPointerv(gles_context *gl, GLenum pname, void **params)
{
   if (pname == GL_DEBUG_CALLBACK_FUNCTION_KHR)
      *params = (void *)gl->debug->callback;
   else if (pname == GL_DEBUG_CALLBACK_USER_PARAM_KHR)
      *params = (void *)gl->debug->callback_data;
   else
      gles_bad_enum(gl, "the name of a pointer", pname);
}

GLuint
gles_GetDebugMessageLog(gles_context *gl, GLuint count, GLsizei bufSize, GLenum *sources,
                        GLenum *types, GLuint *ids, GLenum *severities, GLsizei *lengths,
                        GLchar *messageLog)
{
   gles_debug *debug = gl->debug;
   if (messageLog && !gles_check_not_negative(gl, "the buffer's size", bufSize))
      return 0;

   GLuint taken = 0;
   for (; taken < MIN2(count, debug->num_logged); taken++) {
      const message *m = &debug->log[taken];
      GLsizei size = (GLsizei)strlen(m->text) + 1;
      if (messageLog && size > bufSize)
         break;
      if (messageLog) {
         messageLog = mempcpy(messageLog, m->text, (size_t)size);
         bufSize -= size;
      }
      if (sources)
         sources[taken] = m->source;
      if (types)
         types[taken] = m->type;
      if (ids)
         ids[taken] = m->id;
      if (severities)
         severities[taken] = m->severity;
      if (lengths)
         lengths[taken] = size;
      free(m->text);
   }
   debug->num_logged -= taken;
   memmove(debug->log, debug->log + taken, debug->num_logged * sizeof(message));
   return taken;
}

void
gles_PushDebugGroup(gles_context *gl, GLenum source, GLuint id, GLsizei length, const GLchar *text)
{
   gles_debug *debug = gl->debug;
   message m = {source, GL_DEBUG_TYPE_PUSH_GROUP_KHR, GL_DEBUG_SEVERITY_NOTIFICATION_KHR, id};
   if (debug->num_groups == GLES_MAX_DEBUG_GROUPS) {
      gles_error(gl, GL_STACK_OVERFLOW_KHR, "%u groups are open", GLES_MAX_DEBUG_GROUPS);
   } else if (take_message(gl, &m, text, length)) {
      debug->groups[debug->num_groups++] = (group){m, debug->num_rules};
      send(gl, &m);
   }
}

void
gles_PopDebugGroup(gles_context *gl)
{
   gles_debug *debug = gl->debug;
   if (debug->num_groups == 1) {
      gles_error(gl, GL_STACK_UNDERFLOW_KHR, "no group is open");
      return;
   }
   group closed = debug->groups[--debug->num_groups];
   debug->num_rules = closed.first_rule;
   closed.opening.type = GL_DEBUG_TYPE_POP_GROUP_KHR;
   send(gl, &closed.opening);
   free(closed.opening.text);
}

static gles_object *
find_labelled(gles_context *gl, GLenum identifier, GLuint name)
{
   const gles_names *names;
   switch (identifier) {
   case GL_BUFFER_KHR: names = &gl->shared->buffers; break;
   case GL_SHADER_KHR:
   case GL_PROGRAM_KHR: names = &gl->shared->programs; break;
   case GL_TEXTURE: names = &gl->shared->textures; break;
   case GL_RENDERBUFFER: names = &gl->shared->renderbuffers; break;
   case GL_FRAMEBUFFER: names = &gl->framebuffers; break;
   case GL_VERTEX_ARRAY_KHR: names = &gl->vertex_arrays; break;
   default: gles_bad_enum(gl, "a kind of object", identifier); return NULL;
   }
   gles_object *object = gles_names_find(names, name);
   if (object && object->exists && object->kind->identifier == identifier)
      return object;
   gles_error(gl, GL_INVALID_VALUE, "%u names no object of that kind", name);
   return NULL;
}

void
gles_ObjectLabel(gles_context *gl, GLenum identifier, GLuint name, GLsizei length,
                 const GLchar *label)
{
   gles_object *object = find_labelled(gl, identifier, name);
   char *copy = NULL;
   if (!object || (label && !(copy = copy_text(gl, label, length, GLES_MAX_LABEL_LENGTH))))
      return;
   free(object->label);
   object->label = copy;
}

void
gles_GetObjectLabel(gles_context *gl, GLenum identifier, GLuint name, GLsizei bufSize,
                    GLsizei *length, GLchar *label)
{
   if (!gles_check_not_negative(gl, "the buffer's size", bufSize))
      return;
   const gles_object *object = find_labelled(gl, identifier, name);
   if (object && (!label || !bufSize) && length)
      *length = object->label ? (GLsizei)strlen(object->label) : 0;
   else if (object)
      gles_copy_string(object->label, bufSize, length, label);
}

void
gles_ObjectPtrLabel(gles_context *gl, const void *ptr, GLsizei length, const GLchar *label)
{
   gles_error(gl, GL_INVALID_VALUE, "OpenGL ES 2.0 has no sync objects");
}

void
gles_GetObjectPtrLabel(gles_context *gl, const void *ptr, GLsizei bufSize, GLsizei *length,
                       GLchar *label)
{
   gles_error(gl, GL_INVALID_VALUE, "OpenGL ES 2.0 has no sync objects");
}
