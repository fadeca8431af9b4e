project('small', 'cpp', 'cuda')
python = import('python').find_installation(pure: false)
python.extension_module('_small', 'small.cu', dependencies: dependency('cuda', modules: ['nvrtc']), subdir: 'small',
                        install: true)
