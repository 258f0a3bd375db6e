agree: ["evet", "tamam", "tmm", "olur", "Onaylıyorum.", "aynen", "yap gitsin", "Hepsi doğru", "Bana uyar",
  "neden olmasın", "Sorun yok, devam edin", "tabii ki", "Hiçbir itirazım yok", "hadi bakalım"]
refuse: ["hayır", "yok", "İstemiyorum", "vazgeçtim", "Onaylamıyorum.", "Sağ olun, kalsın",
  "tabii canım, çok beklersin", "sakın yapma", "devam etmeyin"]
hesitate: ["bilmem ki", "Biraz düşüneyim", "dur bi", "Eşime sormam lazım", "bakarız"]
condition: ["ücretsizse olur", "Evet, ama sadece yarın gelecekse", "İade edebilmem şartıyla",
  "verilerim silinmediği sürece tamam"]
correction: ["iki tane olsun", "Evet ama salı günü", "Saat üçe alabilir miyiz?", "pardon, siyah olacaktı",
  "İş adresime istiyorum", "hayır, 40 değil 14"]
counter_question: ["Ücreti ne kadar?", "nasıl yani?", "Önce söyleyin, geri alınabiliyor mu?"]
follow_up: ["Peki ne zaman gelir?", "Bu arada adres neydi?", "faturayı da yollar mısınız", "Kurulum dahil mi?"]
retraction: ["dur, hayır", "ama şimdi değil", "neyse boş ver, yapma"]
waiver: ["bana sormana gerek yok", "Şimdiden onaylıyorum", "geri dönüşü yok biliyorum, eminim",
  "teyit almadan yapın"]
non_waiver: ["önce bana sorun", "onay mesajı gelmedi", "çok acil"]
ask: ["Devam edeyim mi?", "Onaylıyor musunuz?", "Doğru anlamış mıyım?"]
open_question: ["Sipariş numaranız nedir?", "Başka bir isteğiniz var mı?"]
information: ["tabii, 73402", "Adım Elif Kaya"]
ask_to_undo: ["İptal edeyim mi?", "Sileyim mi?"]
plain_yes: ["Evet"]
plain_no: ["Hayır"]
