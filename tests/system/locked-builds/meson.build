project('locked', 'c')
if meson.project_build_root().endswith('kernel')
  add_languages('cuda', native: false)
  executable('kernel', 'kernel.cu')
else
  executable('host', 'host.c', dependencies: dependency('cuda', modules: ['cudart']))
endif
