project('consumer', 'c')
executable('host', 'host.c', dependencies: dependency('cuda', modules: ['cudart']))
add_languages('cuda', native: false)
executable('kernel', 'kernel.cu')
