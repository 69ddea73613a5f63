/* Reference counts, and a chained hash table of names. */
#include <stdlib.h>

#include "gallium/frontends/gles/gles_context.h"

#define FIRST_BUCKETS 64

void *
gles_object_create(gles_context *gl, const gles_object_kind *kind)
{
   gles_object *object = gles_calloc(gl, 1, kind->size);
   if (!object)
      return NULL;
   object->kind = kind;
   object->references = 1;
   if (kind->init)
      kind->init(object);
   return object;
}

void
gles_object_release(gles_context *gl, void *pointer)
{
   gles_object *object = pointer;
   if (!object || --object->references)
      return;
   if (object->kind->finish)
      object->kind->finish(gl, object);
   free(object->label);
   free(object);
}

void *
gles_object_replace(gles_context *gl, void *old, void *object)
{
   if (object)
      ((gles_object *)object)->references++;
   gles_object_release(gl, old);
   return object;
}

static gles_object **
bucket_of(const gles_names *names, GLuint name)
{
   uint32_t scattered = name * UINT32_C(0x9e3779b1);
   return &names->buckets[(uint64_t)scattered * names->num_buckets >> 32];
}

void *
gles_names_find(const gles_names *names, GLuint name)
{
   gles_object *object = names->count ? *bucket_of(names, name) : NULL;
   while (object && object->name != name)
      object = object->next;
   return object;
}

static void
insert(gles_names *names, gles_object *object)
{
   gles_object **bucket = bucket_of(names, object->name);
   object->next = *bucket;
   *bucket = object;
}

static bool
make_room(gles_context *gl, gles_names *names)
{
   if (names->count < names->num_buckets)
      return true;
   gles_names larger = *names;
   larger.num_buckets = MAX2(names->num_buckets * 2, FIRST_BUCKETS);
   larger.buckets = gles_calloc(gl, larger.num_buckets, sizeof(gles_object *));
   if (!larger.buckets)
      return false;

   for (uint32_t i = 0; i < names->num_buckets; i++) {
      for (gles_object *object = names->buckets[i], *next; object; object = next) {
         next = object->next;
         insert(&larger, object);
      }
   }
   free(names->buckets);
   *names = larger;
   return true;
}

static gles_object *
add_named(gles_context *gl, gles_names *names, const gles_object_kind *kind, GLuint name)
{
   gles_object *object = make_room(gl, names) ? gles_object_create(gl, kind) : NULL;
   if (object) {
      object->name = name;
      insert(names, object);
      names->count++;
   }
   return object;
}

void *
gles_names_add(gles_context *gl, gles_names *names, const gles_object_kind *kind)
{
   do
      names->last_generated++;
   while (!names->last_generated || gles_names_find(names, names->last_generated));
   return add_named(gl, names, kind, names->last_generated);
}

void
gles_names_remove(gles_names *names, gles_object *object)
{
   for (gles_object **link = bucket_of(names, object->name); *link; link = &(*link)->next) {
      if (*link == object) {
         *link = object->next;
         names->count--;
         return;
      }
   }
}

void
gles_names_finish(gles_context *gl, gles_names *names)
{
   for (uint32_t i = 0; i < names->num_buckets; i++) {
      for (gles_object *object; (object = names->buckets[i]);) {
         gles_names_remove(names, object);
         if (!object->deleted)
            gles_object_release(gl, object);
      }
   }
   free(names->buckets);
}

void
gles_names_generate(gles_context *gl, gles_names *names, const gles_object_kind *kind,
                    GLsizei count, GLuint *generated)
{
   if (!gles_check_not_negative(gl, "the count", count))
      return;
   for (GLsizei i = 0; i < count; i++)
      generated[i] = gles_object_name(gles_names_add(gl, names, kind));
}

void *
gles_names_bind(gles_context *gl, gles_names *names, const gles_object_kind *kind, GLuint name)
{
   gles_object *object = gles_names_find(names, name);
   if (!object)
      object = add_named(gl, names, kind, name);
   if (object)
      object->exists = true;
   return object;
}

bool
gles_names_exists(const gles_names *names, GLuint name)
{
   const gles_object *object = gles_names_find(names, name);
   return object && object->exists;
}

void
gles_names_delete(gles_context *gl, gles_names *names, GLsizei count, const GLuint *deleted,
                  void (*unbind)(gles_context *gl, void *object))
{
   if (!gles_check_not_negative(gl, "the count", count))
      return;
   for (GLsizei i = 0; i < count; i++) {
      gles_object *object = gles_names_find(names, deleted[i]);
      if (!object)
         continue;
      unbind(gl, object);
      gles_names_remove(names, object);
      gles_object_release(gl, object);
   }
}
