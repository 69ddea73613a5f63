/* What needs a system around EGL: an X server, a compositor, and Mesa as a second vendor. */
#include "gallium/gl_client.h"

#include <wayland-client.h>
#include <wayland-egl.h>
#include <xcb/xcb.h>

TEST(context, for_desktop_opengl_is_refused)
{
   const gl_client *client = start_client(0);
   EXPECT(eglBindAPI(EGL_OPENGL_API));
   const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION_KHR, 2, EGL_NONE};
   EGLContext context = eglCreateContext(client->display, client->config, EGL_NO_CONTEXT, version);
   const EGLint error = eglGetError();
   EXPECT(eglBindAPI(EGL_OPENGL_ES_API));
   EXPECT(context == EGL_NO_CONTEXT);
   EXPECT_EQ(error, EGL_BAD_MATCH);
}

static gl_client
open_display(EGLenum platform, void *native)
{
   gl_client client = {eglGetPlatformDisplay(platform, native, NULL)};
   EXPECT(eglInitialize(client.display, NULL, NULL));
   const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE};
   EGLint count = 0;
   EXPECT(eglChooseConfig(client.display, wanted, &client.config, 1, &count) && count == 1);
   client.context = create_context(&client, EGL_NO_CONTEXT);
   return client;
}

static void
draw_to(gl_client *client, uintptr_t window)
{
   client->surface = eglCreateWindowSurface(client->display, client->config, window, NULL);
   EXPECT(eglMakeCurrent(client->display, client->surface, client->surface, client->context));
   EXPECT(eglSwapInterval(client->display, 0));
}

static void
close_display(const gl_client *client)
{
   EXPECT(eglMakeCurrent(client->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT));
   EXPECT(eglTerminate(client->display));
}

static EGLint
surface_width(const gl_client *client)
{
   EGLint width = 0;
   EXPECT(eglQuerySurface(client->display, client->surface, EGL_WIDTH, &width));
   return width;
}

/* A program that draws only when its window changes has no later frame to put things right. */
static void
expect_frames_to_follow(const gl_client *client, void (*resize)(void *, int), void *window)
{
   glClearColor(0, 1, 0, 1);
   glClear(GL_COLOR_BUFFER_BIT);
   EXPECT(eglSwapBuffers(client->display, client->surface));

   resize(window, 2 * SIZE);
   glClear(GL_COLOR_BUFFER_BIT);
   EXPECT_EQ(pixel_at(2 * SIZE - 1, 2 * SIZE - 1), GREEN);

   /* A frame that has been started keeps its size and its contents. */
   resize(window, 3 * SIZE);
   EXPECT_EQ(surface_width(client), 2 * SIZE);
   EXPECT_EQ(pixel_at(0, 0), GREEN);
   EXPECT(eglSwapBuffers(client->display, client->surface));
   EXPECT_EQ(surface_width(client), 3 * SIZE);

   resize(window, SIZE);
   EXPECT_EQ(surface_width(client), SIZE);
}

typedef struct x11_window {
   xcb_connection_t *connection;
   xcb_window_t id;
} x11_window;

static void
resize_x11(void *data, int size)
{
   const x11_window *window = data;
   xcb_configure_window(window->connection, window->id,
                        XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT, (int[]){size, size});
}

TEST(x11, a_frame_has_the_size_that_its_window_had_when_it_began)
{
   x11_window window = {xcb_connect(NULL, NULL)};
   EXPECT(!xcb_connection_has_error(window.connection));
   const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(window.connection)).data;
   window.id = xcb_generate_id(window.connection);
   xcb_create_window(window.connection, XCB_COPY_FROM_PARENT, window.id, screen->root, 0, 0, SIZE,
                     SIZE, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);

   gl_client client = open_display(EGL_PLATFORM_XCB_EXT, window.connection);
   draw_to(&client, window.id);
   expect_frames_to_follow(&client, resize_x11, &window);
   close_display(&client);
   xcb_disconnect(window.connection);
}

typedef struct wayland_window {
   struct wl_display *display;
   struct wl_compositor *compositor;
   struct wl_surface *surface;
   struct wl_egl_window *egl;
} wayland_window;

static void
on_global(void *data, struct wl_registry *registry, uint32_t name, const char *interface,
          uint32_t version)
{
   wayland_window *window = data;
   if (strcmp(interface, wl_compositor_interface.name) == 0)
      window->compositor = wl_registry_bind(registry, name, &wl_compositor_interface, 1);
}

static wayland_window
open_wayland(void)
{
   static const struct wl_registry_listener listener = {on_global};
   wayland_window window = {wl_display_connect(NULL)};
   EXPECT(window.display);
   struct wl_registry *registry = wl_display_get_registry(window.display);
   wl_registry_add_listener(registry, &listener, &window);
   wl_display_roundtrip(window.display);
   wl_registry_destroy(registry);
   window.surface = wl_compositor_create_surface(window.compositor);
   window.egl = wl_egl_window_create(window.surface, SIZE, SIZE);
   return window;
}

static void
close_wayland(const wayland_window *window)
{
   wl_surface_destroy(window->surface);
   wl_compositor_destroy(window->compositor);
   wl_display_disconnect(window->display);
}

static void
resize_wayland(void *window, int size)
{
   wl_egl_window_resize(window, size, size, 0, 0);
}

TEST(wayland, a_frame_has_the_size_that_its_window_had_when_it_began)
{
   const wayland_window window = open_wayland();
   gl_client client = open_display(EGL_PLATFORM_WAYLAND_KHR, window.display);
   draw_to(&client, (uintptr_t)window.egl);
   expect_frames_to_follow(&client, resize_wayland, window.egl);
   close_display(&client);
   wl_egl_window_destroy(window.egl);
   close_wayland(&window);
}

TEST(wayland, a_window_passes_from_a_destroyed_surface_that_is_still_current_to_a_new_one)
{
   const wayland_window window = open_wayland();
   gl_client client = open_display(EGL_PLATFORM_WAYLAND_KHR, window.display);
   draw_to(&client, (uintptr_t)window.egl);
   EXPECT(eglDestroySurface(client.display, client.surface));
   draw_to(&client, (uintptr_t)window.egl);
   EXPECT(eglSwapBuffers(client.display, client.surface));

   wl_egl_window_destroy(window.egl);
   EXPECT(!eglSwapBuffers(client.display, client.surface));
   EXPECT_EQ(eglGetError(), EGL_BAD_NATIVE_WINDOW);
   close_display(&client);
   close_wayland(&window);
}
