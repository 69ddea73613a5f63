#compdef tepui
# Commands, options and targets are asked of the command itself.

local tepui=${(Q)words[1]} end=${words[(i)--]}
local -a choices

if [[ $words[2] == sim ]] && (( end < CURRENT )); then
   shift $end words
   (( CURRENT -= end ))
   _normal
elif (( CURRENT == 2 )); then
   choices=(${(f)"$($tepui --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
   _describe command choices
elif [[ $words[CURRENT-1] == (-t|--target) ]] || compset -P '--target='; then
   choices=(${(f)"$($tepui targets | sed -E 's/ +/:/')"})
   [[ $words[2] == run ]] && choices+=('all:every target and subgroup size')
   _describe target choices
elif [[ $words[CURRENT-1] == --emit ]] || compset -P '--emit='; then
   compadd elf bin asm nir
elif [[ $words[CURRENT-1] == --stage ]] || compset -P '--stage='; then
   compadd vert frag comp
elif [[ $PREFIX == -* ]]; then
   choices=(${(f)"$($tepui $words[2] --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')"})
   compadd -- $choices --help
else
   _files
fi
