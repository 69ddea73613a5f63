/* Tepui's public C API. */
#pragma once
