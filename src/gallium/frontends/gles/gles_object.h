/* What all named objects have in common, and the tables that find them by name. */
#pragma once

#include "gallium/frontends/gles/gles_api.h"

typedef struct gles_object gles_object;

typedef struct gles_object_kind {
   GLenum identifier; /* as KHR_debug names the kind */
   const char *noun;
   size_t size;
   /* Either may be NULL. The object starts as zeros, and is freed afterwards. */
   void (*init)(gles_object *object);
   void (*finish)(gles_context *gl, gles_object *object);
} gles_object_kind;

/* The first member of each kind's structure. Bindings and attachments hold references, and so
 * does the name until it is deleted.
 */
struct gles_object {
   const gles_object_kind *kind;
   GLuint name;
   uint32_t references;
   bool exists;  /* it has been bound; until then only its name is taken */
   bool deleted; /* a shader or program keeps its name for as long as it is used */
   char *label;
   gles_object *next; /* in its bucket */
};

/* All zeros is an empty table. */
typedef struct gles_names {
   gles_object **buckets;
   uint32_t num_buckets, count;
   GLuint last_generated;
} gles_names;

/* The `void *` of these functions is a kind's structure, or NULL. Those that make an object report
 * a lack of memory.
 */
void *gles_object_create(gles_context *gl, const gles_object_kind *kind);
void gles_object_release(gles_context *gl, void *object);

/* Takes a reference to `object`, gives up the one to `old`, and returns `object`. */
void *gles_object_replace(gles_context *gl, void *old, void *object);
#define gles_assign(gl, holder, object) ((holder) = gles_object_replace(gl, holder, object))

static inline GLuint
gles_object_name(const void *object)
{
   return object ? ((const gles_object *)object)->name : 0;
}

void *gles_names_find(const gles_names *names, GLuint name);
/* Makes an object with a name that is not in use. */
void *gles_names_add(gles_context *gl, gles_names *names, const gles_object_kind *kind);
void gles_names_remove(gles_names *names, gles_object *object);
void gles_names_finish(gles_context *gl, gles_names *names);

/* The shared halves of glGen*, glBind*, glIs* and glDelete*. A name that is bound need not have
 * been generated. `unbind` removes an object from the context's bindings.
 */
void gles_names_generate(gles_context *gl, gles_names *names, const gles_object_kind *kind,
                         GLsizei count, GLuint *generated);
void *gles_names_bind(gles_context *gl, gles_names *names, const gles_object_kind *kind,
                      GLuint name);
bool gles_names_exists(const gles_names *names, GLuint name);
void gles_names_delete(gles_context *gl, gles_names *names, GLsizei count, const GLuint *deleted,
                       void (*unbind)(gles_context *gl, void *object));
