"""Draws a lit, shadowed and textured scene with pygfx, and saves it at the path that is the only argument."""

import sys
import timeit

import imageio.v3 as imageio
import numpy as np
import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

FRAMES = 30


def build_scene() -> gfx.Scene:
    rows, columns = np.indices((256, 256)) // 16
    checks = gfx.Texture(np.where((rows + columns) % 2, 0.9, 0.3).astype(np.float32), dim=2, generate_mipmaps=True)
    floor = gfx.Mesh(gfx.plane_geometry(12, 12), gfx.MeshPhongMaterial(map=checks))
    floor.local.euler_x, floor.local.y, floor.receive_shadow = -np.pi / 2, -2, True
    copper = gfx.MeshStandardMaterial(color="#e08030", roughness=0.4)
    knot = gfx.Mesh(gfx.torus_knot_geometry(1.2, 0.35, 256, 32), copper)
    knot.cast_shadow = True
    glass = gfx.Mesh(gfx.sphere_geometry(1), gfx.MeshPhongMaterial(color="#40a0ff", opacity=0.5))
    glass.local.position = (2, -0.5, 2)
    turns = np.linspace(0, 30, 300, dtype=np.float32)
    spiral = gfx.Geometry(positions=np.column_stack([np.cos(turns) * 0.6 - 3.5, turns / 8 - 2, np.sin(turns) * 0.6]))
    title = gfx.Text("pygfx on wgpu", font_size=0.6, material=gfx.TextMaterial(color="#fff", aa=True))
    title.local.y = 2.8
    sun = gfx.DirectionalLight(intensity=3, cast_shadow=True)
    sun.local.position = (4, 8, 4)
    sun.shadow.camera.width = sun.shadow.camera.height = 14
    line = gfx.Line(spiral, gfx.LineMaterial(thickness=3, color="#6f6"))
    points = gfx.Points(spiral, gfx.PointsMaterial(size=6, color="#f6f"))
    points.local.x = 7
    background = gfx.Background.from_color("#124", "#68a")
    return gfx.Scene().add(background, floor, knot, glass, line, points, title, sun, gfx.AmbientLight())


canvas = RenderCanvas(size=(800, 600), pixel_ratio=1)
renderer, scene, camera = gfx.WgpuRenderer(canvas), build_scene(), gfx.PerspectiveCamera(50)
camera.local.position = (0, 2, 9)
camera.look_at((0, 0, 0))
canvas.request_draw(lambda: renderer.render(scene, camera))
print("device:", renderer.device.adapter.info["device"])
imageio.imwrite(sys.argv[1], np.asarray(canvas.draw()))
print("milliseconds:", min(timeit.repeat(canvas.draw, number=1, repeat=FRAMES)) * 1000)
