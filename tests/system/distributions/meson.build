project('kernel', 'cuda')
executable('kernel', 'kernel.cu')
