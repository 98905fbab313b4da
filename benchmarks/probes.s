// One instruction a line, for benchmarks/hardware.
v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]
v_mfma_f32_16x16x16_bf16 v[0:3], v[4:5], v[6:7], v[0:3]
v_mfma_f32_16x16x32_fp8_fp8 a[0:3], v[4:5], v[6:7], a[0:3]
v_mfma_f32_16x16x32_bf16 a[0:3], v[4:7], v[8:11], a[0:3]
v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[0:7]
v_mfma_i32_16x16x16i8 a[0:3], v0, v1, a[0:3]
v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v6
v_accvgpr_read_b32 v0, a0
v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
v_wmma_f32_16x16x16_fp8_fp8 v[0:7], v[8:9], v[10:11], v[0:7]
v_cvt_pk_fp8_f32 v0, v1, v2
v_cvt_f32_fp8_e32 v0, v1
v_cvt_pk_bf16_f32 v0, v1, v2
v_cvt_scalef32_pk_fp4_f32 v0, v1, v2, v3
v_cvt_pkrtz_f16_f32 v0, v1, v2
v_dot2_f32_f16 v0, v1, v2, v3
v_dot2c_f32_f16 v0, v1, v2
v_dot4_i32_i8 v0, v1, v2, v3
v_dot4_i32_iu8 v0, v1, v2, v3
v_dot2_f32_bf16 v0, v1, v2, v3
v_pk_fma_f16 v0, v1, v2, v3
v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[6:7]
v_pk_add_f32 v[0:1], v[2:3], v[4:5]
v_fmac_f32_e32 v0, v1, v2
v_mac_f32 v0, v1, v2
v_mad_mix_f32 v0, v1, v2, v3
v_fma_mix_f32 v0, v1, v2, v3
v_add_u32 v0, v1, v2
v_add_nc_u32 v0, v1, v2
v_add3_u32 v0, v1, v2, v3
v_perm_b32 v0, v1, v2, v3
v_max3_f32 v0, v1, v2, v3
v_maximum3_f32 v0, v1, v2, v3
v_mov_b64 v[0:1], v[2:3]
v_permlane16_b32 v0, v1, s0, s1
v_permlanex16_b32 v0, v1, s0, s1
v_permlane32_swap_b32 v0, v1
v_permlane64_b32 v0, v1
v_add_f32_dpp v0, v1, v1 row_bcast:31 row_mask:0xc
v_max_f32 v0, v1, v1 row_bcast:15 bound_ctrl:0
v_add_f32 v0, v1, v1 row_shr:8 bound_ctrl:0
v_add_f32_dpp v0, v1, v1 wave_shr:1
v_max_i32_dpp v0, v1, v1 row_xmask:4
v_min_u32_dpp v0, v1, v1 row_share:0
v_add_f32_dpp v0, v1, v1 dpp8:[7,6,5,4,3,2,1,0]
v_mul_i32_i24 v0, sext(v1), sext(v2) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:BYTE_1
v_cvt_f32_f16_sdwa v0, v1 src0_sel:WORD_1
v_cvt_f32_f16_sdwa v0, v1
s_waitcnt vmcnt(0) lgkmcnt(0)
s_waitcnt_vscnt null, 0
s_wait_loadcnt 0
s_wait_dscnt 0
s_barrier
s_barrier_signal -1
s_setprio 1
s_sleep 2
s_memtime s[0:1]
s_memrealtime s[0:1]
s_dcache_wb
s_clause 1
s_delay_alu instid0(VALU_DEP_1)
s_getreg_b32 s0, hwreg(HW_REG_XCC_ID, 0, 4)
s_getreg_b32 s0, hwreg(HW_REG_HW_ID)
s_load_dwordx2 s[0:1], s[2:3], 0 glc
s_mov_b32 exec_lo, -1
ds_read_b128 v[0:3], v4
ds_load_b64 v[0:1], v2
ds_read_b64_tr_b16 v[0:1], v2
ds_bpermute_b32 v0, v1, v2
ds_pk_add_bf16 v0, v1
ds_add_f64 v0, v[2:3]
global_load_dwordx4 v[0:3], v[4:5], off glc slc
global_load_dwordx2 v[0:1], v[4:5], off sc0 sc1
global_store_dwordx4 v[4:5], v[0:3], off nt
global_load_b128 v[0:3], v[4:5], off dlc
global_load_b64 v[0:1], v[4:5], off th:TH_LOAD_NT scope:SCOPE_DEV
global_load_lds_dword v[0:1], off
global_atomic_add_f32 v[0:1], v2, off
global_atomic_pk_add_f16 v[0:1], v2, off
global_atomic_pk_add_bf16 v[0:1], v2, off
global_atomic_add_f64 v[0:1], v[2:3], off
flat_load_dwordx2 v[0:1], v[2:3] glc
flat_store_short v[2:3], v0 sc1
buffer_load_dwordx4 v[0:3], v4, s[0:3], 0 offen sc0 nt
buffer_load_dword v4, s[0:3], 0 offen lds
buffer_wbl2
buffer_inv sc1
buffer_wbinvl1_vol
buffer_gl0_inv
global_inv scope:SCOPE_SYS
